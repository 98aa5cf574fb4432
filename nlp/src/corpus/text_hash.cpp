#include "corpus/text_hash.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <utf8proc.h>
#include <xxhash.h>

#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

constexpr auto ascii_lower_case = [] {
  std::array<char, 128> table{};
  for (int code = 0; code < 128; ++code) {
    table[code] = static_cast<char>(code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code);
  }
  return table;
}();

// Copies `text` in lower case and without spaces. Returns the end of the copy.
char* squeeze(std::string_view text, char* out) {
  while (!text.empty()) {
    const std::size_t ascii = unicode::ascii_prefix(text);
    for (const unsigned char byte : text.substr(0, ascii)) {
      *out = ascii_lower_case[byte];
      out += byte > ' ' ? 1 : 0;
    }
    text.remove_prefix(ascii);
    if (text.empty()) break;

    const auto [code, size] = unicode::first_character(text);
    if (!unicode::is_space(code)) out = unicode::write_character(utf8proc_tolower(code), out);
    text.remove_prefix(size);
  }
  return out;
}

}  // namespace

void TextHash::add(std::string_view text) {
  squeezed_.resize(
      std::max(squeezed_.size(), size_ + 2 * text.size()));  // lower case may be longer
  size_ = squeeze(text, squeezed_.data() + size_) - squeezed_.data();
}

std::uint64_t TextHash::finish() { return XXH3_64bits(squeezed_.data(), std::exchange(size_, 0)); }

}  // namespace gatework
