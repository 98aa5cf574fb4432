#include "gatework/io/unicode.hpp"

#include <cstdlib>
#include <cstring>
#include <memory>

#include <fmt/core.h>
#include <utf8proc.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework::unicode {
namespace {

// No real name is this long, and the time that utf8proc may take grows with the square of it.
constexpr std::size_t longest_name = 1024;

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

[[noreturn]] void refuse_invalid(std::string_view text) {
  throw Error(fmt::format("the text {} is not valid UTF-8; convert it first", excerpt(text)));
}

void append_mapped(std::string_view text, int more_options, std::string& out) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | more_options);
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(bytes_of(text), std::ssize(text), &result, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, std::free);
  if (size < 0) refuse_invalid(text);
  out.append(reinterpret_cast<const char*>(result), size);
}

// Whether NFC might replace this character, or join it to the one before.
bool may_change(std::int32_t code) {
  if (code < 0x300) return false;
  const utf8proc_property_t& property = *utf8proc_get_property(code);
  const bool mark =
      property.category >= UTF8PROC_CATEGORY_MN && property.category <= UTF8PROC_CATEGORY_ME;
  const bool hangul_jamo = code >= 0x1100 && code <= 0x11FF;
  const bool decomposes = property.decomp_seqindex != UINT16_MAX && property.decomp_type == 0;
  return mark || hangul_jamo || decomposes;
}

// The length in bytes of the leading characters that may change. It is capped far above what any
// language needs, because utf8proc takes quadratic time to sort a run of marks.
std::size_t changeable_prefix(std::string_view text) {
  constexpr std::size_t longest_run = 256;
  std::size_t size = 0;
  while (size < text.size() && size < longest_run) {
    const Character next = first_character(text.substr(size));
    if (!may_change(next.code)) break;
    size += next.size;
  }
  return size;
}

}  // namespace

Character first_character(std::string_view text) {
  std::int32_t code = -1;
  const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &code);
  return size > 0 ? Character{code, static_cast<std::size_t>(size)} : Character{};
}

std::size_t start_before(std::string_view text, std::size_t end) {
  std::size_t start = end - 1;
  while (start > 0 && is_continuation(text[start])) --start;
  return start;
}

char* write_character(std::int32_t code, char* out) {
  return out + utf8proc_encode_char(code, reinterpret_cast<utf8proc_uint8_t*>(out));
}

bool is_space(std::int32_t code) {
  if (code < 0x80) return code == ' ' || (code >= '\t' && code <= '\r');
  constexpr std::int32_t next_line = 0x85;
  constexpr std::int32_t zero_width_space = 0x200B;
  constexpr std::int32_t byte_order_mark = 0xFEFF;
  const utf8proc_category_t category = utf8proc_category(code);
  return (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP) ||
         code == next_line || code == zero_width_space || code == byte_order_mark;
}

std::size_t ascii_prefix(std::string_view text) {
  std::size_t size = 0;
  for (std::uint64_t words[2]; size + sizeof words <= text.size(); size += sizeof words) {
    std::memcpy(words, text.data() + size, sizeof words);
    if (((words[0] | words[1]) & 0x8080808080808080) != 0) break;
  }
  while (size < text.size() && (text[size] & 0x80) == 0) ++size;
  return size;
}

std::size_t valid_prefix(std::string_view text) {
  std::size_t size = 0;
  while ((size += ascii_prefix(text.substr(size))) < text.size()) {
    const Character next = first_character(text.substr(size));
    if (next.code < 0) break;
    size += next.size;
  }
  return size;
}

bool is_word(std::string_view token) {
  const char category = *utf8proc_category_string(first_character(token).code);
  return category == 'L' || category == 'N';
}

bool is_punctuation(std::string_view token) {
  return *utf8proc_category_string(first_character(token).code) == 'P';
}

bool stands_alone_in_bert(std::int32_t code) {
  const char category = *utf8proc_category_string(code);
  return category == 'P' || (category == 'S' && code < 0x80);
}

std::size_t first_cluster(std::string_view text) {
  const std::size_t base = first_character(text).size;
  std::size_t size = base;
  // A letter that only decomposes, such as an accented one, begins a cluster of its own.
  for (const std::size_t most = base + changeable_prefix(text.substr(base)); size < most;) {
    const Character next = first_character(text.substr(size));
    const bool is_jamo = next.code >= 0x1160 && next.code <= 0x11FF;
    if (*utf8proc_category_string(next.code) != 'M' && !is_jamo) break;
    size += next.size;
  }
  return size;
}

std::string lower(std::string_view text) {
  std::string result(text.substr(0, ascii_prefix(text)));
  for (char& letter : result) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  text.remove_prefix(result.size());
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    if (code < 0) refuse_invalid(text);
    char bytes[4];
    result.append(bytes, write_character(utf8proc_tolower(code), bytes));
    text.remove_prefix(size);
  }
  return result;
}

void find_characters(std::string_view text, std::vector<std::size_t>& starts) {
  starts.clear();
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_continuation(text[at])) starts.push_back(at);
  }
  starts.push_back(text.size());
}

std::string_view trim(std::string_view text) {
  const auto is_visible_ascii = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back())))
    return text;
  while (!text.empty()) {
    const Character first = first_character(text);
    if (!is_space(first.code)) break;
    text.remove_prefix(first.size);
  }
  while (!text.empty()) {
    const std::size_t last = start_before(text, text.size());
    if (!is_space(first_character(text.substr(last)).code)) break;
    text = text.substr(0, last);
  }
  return text;
}

std::string_view to_nfc(std::string_view text, std::string& storage) {
  storage.clear();
  std::size_t stored = 0;  // how much of `text` is already in `storage`
  std::size_t at = 0;
  while ((at += ascii_prefix(text.substr(at))) < text.size()) {
    const Character next = first_character(text.substr(at));
    if (next.code < 0) refuse_invalid(text.substr(at));
    if (!may_change(next.code)) {
      at += next.size;
      continue;
    }
    const std::size_t base = at > stored ? start_before(text, at) : at;
    at += changeable_prefix(text.substr(at));
    storage += text.substr(stored, base - stored);
    append_mapped(text.substr(base, at - base), UTF8PROC_COMPOSE, storage);
    stored = at;
  }
  if (stored == 0) return text;
  storage += text.substr(stored);
  return storage;
}

std::string fold(std::string_view text) {
  text = trim(text);
  if (text.empty() || text.size() > longest_name) return std::string(text);
  if (ascii_prefix(text) == text.size()) return lower(text);
  std::string folded;
  append_mapped(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD, folded);
  return folded;
}

std::string skeleton(std::string_view text) {
  constexpr std::int32_t dotless_i = 0x131;
  if (text.size() > longest_name) return std::string(text);
  std::string decomposed;
  append_mapped(text, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE,
                decomposed);
  std::string kept;
  for (std::string_view rest = decomposed; !rest.empty();) {
    const auto [code, size] = first_character(rest);
    // The marks of other scripts are letters in all but name.
    const bool is_accent = code >= 0x300 && code <= 0x36F;
    if (!is_accent && !is_space(code) && !is_punctuation(rest)) {
      kept += code == dotless_i ? "i" : rest.substr(0, size);
    }
    rest.remove_prefix(size);
  }
  return kept;
}

}  // namespace gatework::unicode
