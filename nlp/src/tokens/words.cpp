// A loop that asks of each byte whether it is a letter mispredicts a branch or two at every word.
// So this works in passes that hardly branch: put zero bytes between the tokens, find the edges of
// the runs 64 bytes at a time, and keep the runs of the right length.
#include "tokens/words.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <utf8proc.h>

#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

constexpr std::size_t block_size = 64;

// Chinese, Japanese, Thai, Lao, Burmese and Khmer.
bool is_written_without_spaces(std::int32_t code) {
  constexpr std::pair<std::int32_t, std::int32_t> ranges[] = {
      {0x0E00, 0x0EFF}, {0x1000, 0x109F}, {0x1780, 0x17FF}, {0x3005, 0x30FF},  {0x31F0, 0x31FF},
      {0x3400, 0x9FFF}, {0xF900, 0xFAFF}, {0xFF66, 0xFF9F}, {0x20000, 0x3FFFF}};
  return code >= ranges[0].first && std::ranges::any_of(ranges, [code](auto range) {
           return code >= range.first && code <= range.second;
         });
}

bool is_joiner(std::int32_t code) { return code == 0x200C || code == 0x200D; }

enum class Role { part, alone, space, deleted };

Role verbatim_role(std::int32_t code) {
  constexpr std::int32_t replacement_character = 0xFFFD;
  const std::string_view category = utf8proc_category_string(code);
  if (category[0] == 'Z' || code == '\t' || code == '\n' || code == '\r') return Role::space;
  if ((category[0] == 'C' && category != "Cn") || code == replacement_character)
    return Role::deleted;
  return unicode::stands_alone_in_bert(code) ? Role::alone : Role::part;
}

// Of any character but a combining mark, unless the kind is `verbatim`.
Role role_of(std::int32_t code, TokenKind kind) {
  const char category = *utf8proc_category_string(code);
  if (kind == TokenKind::letters) return category == 'L' ? Role::part : Role::space;
  if (kind == TokenKind::verbatim) return verbatim_role(code);
  if (kind == TokenKind::word_characters) {
    return category == 'L' || category == 'N' || code == '_' ? Role::part : Role::space;
  }
  if (category == 'L') return is_written_without_spaces(code) ? Role::alone : Role::part;
  if (category == 'N') return Role::part;
  if (unicode::is_space(code) || code < ' ') return Role::space;
  if (category == 'C' && utf8proc_category(code) != UTF8PROC_CATEGORY_CN) return Role::deleted;
  if (kind == TokenKind::words_and_marks) return Role::alone;
  const bool kept = kind == TokenKind::unpunctuated && category != 'P' && code >= 0x80;
  return kept ? Role::part : Role::deleted;
}

// Without a loop, and so perhaps on account of the bytes that follow the word.
bool may_not_be_ascii(std::string_view word) {
  std::uint64_t bytes[WordFinder::readable / 8];
  std::memcpy(bytes, word.data(), sizeof bytes);
  return word.size() > sizeof bytes || ((bytes[0] | bytes[1]) & 0x8080808080808080) != 0;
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

WordFinder::WordFinder(const TextRules& rules)
    : kind_(rules.tokens),
      lowercase_(rules.lowercase),
      skip_joiners_(rules.skip_joiners),
      min_length_(rules.min_length),
      max_length_(rules.max_length) {
  for (std::int32_t code = 0; code < 128; ++code) {
    ascii_[code].size = rewrite(code, ascii_[code].bytes) - ascii_[code].bytes;
  }
}

char* WordFinder::rewrite(std::int32_t code, char* out) const {
  const Role role = role_of(code, kind_);
  if (role == Role::deleted) return out;
  if (role != Role::part) *out++ = 0;
  if (role == Role::space) return out;
  out = unicode::write_character(lowercase_ ? utf8proc_tolower(code) : code, out);
  if (role == Role::alone) *out++ = 0;
  return out;
}

std::span<const std::string_view> WordFinder::find(std::string_view text) {
  keep_letters(unicode::to_nfc(text, normalised_), [](const char* /*in*/, const char* /*out*/) {});
  return list_words();
}

std::span<const std::string_view> WordFinder::find(std::string_view text,
                                                   std::vector<Range>& places) {
  std::vector<Range> origins;  // of each byte of `letters_`
  Index done = 0;
  keep_letters(text, [&](const char* in, const char* out) {
    origins.resize(out - letters_.data(), {done, in - text.data()});
    done = in - text.data();
  });
  const std::span<const std::string_view> words = list_words();
  places.clear();
  for (const std::string_view word : words) {
    const std::size_t first = word.data() - letters_.data();
    places.push_back({origins[first].begin, origins[first + word.size() - 1].end});
  }
  return words;
}

std::span<const std::string_view> WordFinder::list_words() {
  find_edges();
  words_.resize(std::max(words_.size(), edges_.size() / 2));
  std::size_t count = 0;
  for (std::size_t edge = 0; edge < edges_.size(); edge += 2) {
    const std::string_view word(&letters_[edges_[edge]], edges_[edge + 1] - edges_[edge]);
    std::ptrdiff_t length = std::ssize(word);
    if (may_not_be_ascii(word)) length -= std::ranges::count_if(word, unicode::is_continuation);
    words_[count] = word;
    count += static_cast<int>(length >= min_length_) & static_cast<int>(length <= max_length_);
  }
  return {words_.data(), count};
}

template <class Note>
void WordFinder::keep_letters(std::string_view text, Note note) {
  // A byte may become three, and a block of zeros closes the last word.
  letters_.resize(std::max(letters_.size(), 3 * text.size() + 2 * block_size));
  char* const start = letters_.data();
  char* out = start;
  bool after_letter = false;  // to which a combining mark would belong
  while (!text.empty()) {
    const std::size_t ascii = unicode::ascii_prefix(text);
    for (const char& byte : text.substr(0, ascii)) {
      const Rewrite rewritten = ascii_[static_cast<unsigned char>(byte)];
      std::memcpy(out, &rewritten, sizeof rewritten);
      out += rewritten.size;
      note(&byte + 1, out);
    }
    if (ascii > 0) after_letter = out > start && out[-1] != 0;
    text.remove_prefix(ascii);
    if (text.empty()) break;

    const auto [code, size] = unicode::first_character(text);
    text.remove_prefix(size);
    if (skip_joiners_ && is_joiner(code)) {
      note(text.data(), out);
      continue;
    }
    const char category = *utf8proc_category_string(code);
    if (category != 'M' || kind_ == TokenKind::verbatim) {
      out = rewrite(code, out);
      after_letter = category == 'L';
    } else if (after_letter) {
      const bool stands_alone = out[-1] == 0;
      out = unicode::write_character(code, stands_alone ? out - 1 : out);
      if (stands_alone) *out++ = 0;
    }
    note(text.data(), out);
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
