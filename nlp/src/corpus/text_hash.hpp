// A hash that is the same for texts that differ only in case and spacing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gatework {

class TextHash {
 public:
  // `text` must be valid UTF-8 in NFC.
  void add(std::string_view text);
  // Of all that was added since the last call.
  std::uint64_t finish();

 private:
  std::string squeezed_;
  std::size_t size_ = 0;
};

}  // namespace gatework
