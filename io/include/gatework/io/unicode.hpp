// Operations on UTF-8 text. Each passes over ASCII in bulk and asks utf8proc about the rest.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gatework::unicode {

struct Character {
  std::int32_t code = -1;  // negative for a byte that starts no valid character
  std::size_t size = 1;    // in bytes
};

// `text` must not be empty.
Character first_character(std::string_view text);
// Where the character that ends at `end` starts.
std::size_t start_before(std::string_view text, std::size_t end);
// Needs room for four bytes. Returns the end of what it wrote.
char* write_character(std::int32_t code, char* out);

inline bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }
bool is_space(std::int32_t code);

// The number of leading bytes that are ASCII, and that are whole, valid characters.
std::size_t ascii_prefix(std::string_view text);
std::size_t valid_prefix(std::string_view text);

// Whether it starts with a letter or a digit; and whether with a punctuation mark.
bool is_word(std::string_view token);
bool is_punctuation(std::string_view token);
// A punctuation mark, or a symbol of ASCII.
bool stands_alone_in_bert(std::int32_t code);

std::string lower(std::string_view text);
// Where each character starts, and then the text's end.
void find_characters(std::string_view text, std::vector<std::size_t>& starts);

std::string_view trim(std::string_view text);

// Returns `text` itself if it is plainly in NFC, or else a view of `storage`. Throws unless valid.
std::string_view to_nfc(std::string_view text, std::string& storage);

// The bytes of the first character, and of those after it that NFC might join to it.
std::size_t first_cluster(std::string_view text);

// The form in which names and labels are compared: trimmed, case-folded and in NFC.
std::string fold(std::string_view text);
// The same, but also without accents, differences of width, spaces and punctuation.
std::string skeleton(std::string_view text);

}  // namespace gatework::unicode
