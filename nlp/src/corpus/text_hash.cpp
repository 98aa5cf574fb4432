#include "corpus/text_hash.hpp"

#include <algorithm>
#include <array>

#include <utf8proc.h>
#include <xxhash.h>

#include "unicode.hpp"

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

std::uint64_t hash_text(std::span<const std::string_view> texts, std::string& scratch) {
  std::size_t room = 0;
  for (const std::string_view text : texts) room += 2 * text.size();  // lower case may be longer
  scratch.resize(std::max(scratch.size(), room));
  char* end = scratch.data();
  for (const std::string_view text : texts) end = squeeze(text, end);
  return XXH3_64bits(scratch.data(), end - scratch.data());
}

}  // namespace gatework
