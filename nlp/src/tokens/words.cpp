// A loop that asks of each byte whether it is a letter mispredicts a branch or two at every word.
// So this works in passes that hardly branch: blank out all but the letters, find the edges of
// the runs 64 bytes at a time, and keep the runs of the right length.
#include "tokens/words.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <utf8proc.h>

#include "unicode.hpp"

namespace gatework {
namespace {

constexpr std::size_t block_size = 64;

char* keep_ascii_letters(std::string_view text, bool lowercase, char* out) {
  const unsigned char case_bit = lowercase ? 0x20 : 0;
  return std::transform(text.begin(), text.end(), out, [case_bit](unsigned char byte) {
    const bool letter = static_cast<unsigned char>((byte | 0x20) - 'a') < 26;
    return static_cast<char>(letter ? byte | case_bit : 0);
  });
}

bool is_part_of_word(std::int32_t code, bool inside_word) {
  const utf8proc_category_t category = utf8proc_category(code);
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) return true;
  return inside_word && category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

// Bit i says whether byte i of the block is not zero.
std::uint64_t nonzero_bytes(const char* block) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
  constexpr std::uint64_t gather_top_bits = 0x0002040810204081;
  std::uint64_t mask = 0;
  for (std::size_t at = 0; at < block_size; at += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, block + at, 8);
    const std::uint64_t top_bits = (((bytes & low_bits) + low_bits) | bytes) & ~low_bits;
    mask |= (top_bits * gather_top_bits >> 56) << at;
  }
  return mask;
}

}  // namespace

std::span<const std::string_view> WordFinder::find(std::string_view text, const TextRules& rules) {
  keep_letters(unicode::to_nfc(text, normalised_), rules.lowercase);
  find_edges();
  words_.resize(std::max(words_.size(), edges_.size() / 2));
  std::size_t count = 0;
  for (std::size_t edge = 0; edge < edges_.size(); edge += 2) {
    const std::string_view word(&letters_[edges_[edge]], edges_[edge + 1] - edges_[edge]);
    std::ptrdiff_t length = std::ssize(word);
    if (!ascii_only_) length -= std::ranges::count_if(word, unicode::is_continuation);
    words_[count] = word;
    count +=
        static_cast<int>(length >= rules.min_length) & static_cast<int>(length <= rules.max_length);
  }
  return {words_.data(), count};
}

void WordFinder::keep_letters(std::string_view text, bool lowercase) {
  // Lower case can take three bytes for two, and a block of zeros closes the last word.
  letters_.resize(std::max(letters_.size(), text.size() + text.size() / 2 + block_size));
  char* const start = letters_.data();
  char* out = start;
  ascii_only_ = true;
  while (!text.empty()) {
    const std::size_t ascii = unicode::ascii_prefix(text);
    out = keep_ascii_letters(text.substr(0, ascii), lowercase, out);
    text.remove_prefix(ascii);
    if (text.empty()) break;

    const auto [code, size] = unicode::first_character(text);
    text.remove_prefix(size);
    if (is_part_of_word(code, out > start && out[-1] != 0)) {
      out = unicode::write_character(lowercase ? utf8proc_tolower(code) : code, out);
      ascii_only_ = false;
    } else {
      *out++ = 0;
    }
  }
  size_ = out - start;
  std::fill_n(out, block_size, 0);
}

void WordFinder::find_edges() {
  edges_.clear();
  std::uint64_t last_was_letter = 0;
  for (std::size_t block = 0; block <= size_; block += block_size) {
    const std::uint64_t letters = nonzero_bytes(&letters_[block]);
    std::uint64_t edges = letters ^ (letters << 1 | last_was_letter);
    last_was_letter = letters >> 63;
    for (; edges != 0; edges &= edges - 1) edges_.push_back(block + std::countr_zero(edges));
  }
}

}  // namespace gatework
