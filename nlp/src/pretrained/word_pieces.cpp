#include "gatework/nlp/word_pieces.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <utf8proc.h>

#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

bool is_chinese(std::int32_t code) {
  constexpr std::pair<std::int32_t, std::int32_t> ranges[] = {
      {0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},  {0x20000, 0x2A6DF},
      {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF}, {0x2F800, 0x2FA1F}};
  return std::ranges::any_of(
      ranges, [code](auto range) { return code >= range.first && code <= range.second; });
}

// Calls use(code) for each character of a text, or of its NFD without the non-spacing marks.
template <class Use>
void for_each_character(std::string_view text, bool strip_accents, Use use) {
  while (!text.empty()) {
    const unicode::Character next = unicode::first_character(text);
    text.remove_prefix(next.size);
    std::int32_t parts[8] = {next.code};
    const auto count = strip_accents ? utf8proc_decompose_char(next.code, parts, std::ssize(parts),
                                                               UTF8PROC_DECOMPOSE, nullptr)
                                     : 1;
    for (const std::int32_t code : std::span(parts, std::max<long>(count, 0))) {
      if (!strip_accents || utf8proc_category(code) != UTF8PROC_CATEGORY_MN) use(code);
    }
  }
}

}  // namespace

WordPieces::WordPieces(std::span<const std::string> entries, Rules rules) : rules_(rules) {
  for (std::int32_t id = 0; id < std::ssize(entries); ++id) {
    const std::int32_t entry = entries_.add(entries[id]);
    ids_.resize(entries_.size());
    ids_[entry] = id;
  }
  const auto special = [this](const char* name) {
    if (find(name) >= 0) return find(name);
    throw Error(fmt::format("the encoder's vocabulary has no {}, so it is not BERT's kind", name));
  };
  opening_ = special("[CLS]");
  closing_ = special("[SEP]");
  unknown_ = special("[UNK]");
}

std::int32_t WordPieces::find(std::string_view entry) const {
  const std::int32_t found = entries_.find(entry);
  return found == Vocabulary::unknown ? found : ids_[found];
}

void WordPieces::append(std::string_view token, std::vector<std::int32_t>& ids) const {
  std::string word;
  const auto end_word = [&] {
    append_word(word, ids);
    word.clear();
  };
  for_each_character(token, rules_.strip_accents, [&](std::int32_t code) {
    const bool is_alone =
        unicode::stands_alone_in_bert(code) || (rules_.split_chinese && is_chinese(code));
    if (is_alone) end_word();
    char bytes[4];
    word.append(bytes,
                unicode::write_character(rules_.lowercase ? utf8proc_tolower(code) : code, bytes));
    if (is_alone) end_word();
  });
  end_word();
}

// The longest piece that fits, again and again. A word that cannot be covered is unknown as a
// whole.
void WordPieces::append_word(std::string_view word, std::vector<std::int32_t>& ids) const {
  constexpr int most_characters = 100;
  if (std::ssize(word) - std::ranges::count_if(word, unicode::is_continuation) > most_characters) {
    return ids.push_back(unknown_);
  }
  const std::size_t first = ids.size();
  while (!word.empty()) {
    const std::size_t prefix = ids.size() == first ? 0 : 2;
    std::string piece = std::string(prefix, '#').append(word);
    while (piece.size() > prefix && find(piece) < 0) {
      piece.resize(unicode::start_before(piece, piece.size()));
    }
    if (piece.size() == prefix) {
      ids.resize(first);
      return ids.push_back(unknown_);
    }
    ids.push_back(find(piece));
    word.remove_prefix(piece.size() - prefix);
  }
}

}  // namespace gatework
