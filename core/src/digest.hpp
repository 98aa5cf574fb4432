// A running XXH3-128 hash.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <fmt/format.h>
#include <xxhash.h>

namespace gatework {

class Digest {
 public:
  Digest() { XXH3_128bits_reset(state_.get()); }

  template <class T>
  void add(std::span<const T> values) {
    XXH3_128bits_update(state_.get(), values.data(), values.size_bytes());
  }

  [[nodiscard]] XXH128_canonical_t bytes() const {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state_.get()));
    return canonical;
  }
  [[nodiscard]] std::string hex() const {
    return fmt::format("{:02x}", fmt::join(bytes().digest, ""));
  }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(),
                                                                  XXH3_freeState};
};

}  // namespace gatework
