#include "gatework/core/digest.hpp"

#include <bit>

#include <fmt/format.h>
#include <xxhash.h>

namespace gatework {

Digest::Digest() : state_(XXH3_createState(), XXH3_freeState) { XXH3_128bits_reset(state_.get()); }

void Digest::add_bytes(std::span<const std::byte> bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

Digest::Bytes Digest::bytes() const {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state_.get()));
  return std::bit_cast<Bytes>(canonical);
}

std::string Digest::hex() const { return fmt::format("{:02x}", fmt::join(bytes(), "")); }

}  // namespace gatework
