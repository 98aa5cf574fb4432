#include "gatework/core/digest.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <xxhash.h>

#include "gatework/core/examples.hpp"

namespace gatework {

Digest::Digest() : state_(XXH3_createState(), XXH3_freeState) { XXH3_128bits_reset(state_.get()); }

void Digest::add_bytes(std::span<const std::byte> bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

void Digest::add_examples(const Dataset& dataset) {
  for (const Examples& input : dataset.inputs()) {
    add(input.offsets);
    add(input.tokens);
    add(input.features);
    add(input.weights);
    add(input.labels);
    add(input.targets);
    if (input.maker != nullptr) input.maker->add_to(*this);
    if (input.lexicon == nullptr || input.tokens.empty()) continue;
    // A lexicon may have grown since, with tokens that these examples do not use.
    const Index used = std::min<Index>(std::ranges::max(input.tokens) + 1, input.lexicon->size());
    for (Index token = 0; token < used; ++token) add(input.lexicon->pieces(token));
  }
}

Digest::Bytes Digest::bytes() const {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state_.get()));
  return std::bit_cast<Bytes>(canonical);
}

std::string Digest::hex() const { return fmt::format("{:02x}", fmt::join(bytes(), "")); }

}  // namespace gatework
