#include "gatework/nlp/tokenizer.hpp"

#include <utility>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "tokens/words.hpp"

namespace gatework {
namespace {

constexpr std::int32_t stop_word = Vocabulary::unknown - 1;

std::span<const std::string_view> find_words(std::string_view text, const TextRules& rules) {
  thread_local WordFinder finder;
  return finder.find(text, rules);
}

// Long texts go piece by piece, which bounds the buffers and ends the work soon after a cut.
std::string_view take_piece(std::string_view& text) {
  constexpr std::size_t piece_size = 1 << 14;
  const std::string_view piece = text.substr(0, text.find(' ', piece_size));
  text.remove_prefix(piece.size());
  return piece;
}

// `id_of` gives a word's id, Vocabulary::unknown or stop_word. Returns whether the text was cut.
template <class IdOf>
bool append_ids(std::span<const std::string_view> texts, const TextRules& rules, IdOf id_of,
                std::vector<std::int32_t>& ids) {
  int room = rules.max_tokens;
  for (std::string_view text : texts) {
    while (!text.empty()) {
      for (const std::string_view word : find_words(take_piece(text), rules)) {
        const std::int32_t id = id_of(word);
        if (id == stop_word) continue;
        if (room-- == 0) return true;
        if (id != Vocabulary::unknown) ids.push_back(id);
      }
    }
  }
  return false;
}

}  // namespace

Tokenizer::Tokenizer(TextRules rules) : rules_(std::move(rules)) {
  if (rules_.min_length < 1 || rules_.max_length < rules_.min_length) {
    throw Error(
        fmt::format("min_length is {} and max_length {}; they need 1 <= min_length <= max_length",
                    rules_.min_length, rules_.max_length));
  }
  if (rules_.max_tokens < 1) {
    throw Error(fmt::format("max_tokens is {}; it must be at least 1", rules_.max_tokens));
  }
  for (const std::string& entry : rules_.stop_words) {
    for (const std::string_view word : find_words(entry, rules_)) stop_words_.add(word);
  }
}

TokenizedText Tokenizer::tokenize(std::span<const std::string_view> texts) const {
  Vocabulary seen = stop_words_;
  std::vector<std::int32_t> ids;
  TokenizedText result{.cut = encode_adding(texts, seen, ids)};
  for (const std::int32_t id : ids) result.words.emplace_back(seen.word(id));
  return result;
}

bool Tokenizer::encode(std::span<const std::string_view> texts, const Vocabulary& vocabulary,
                       std::vector<std::int32_t>& ids) const {
  const auto id_of = [&](std::string_view word) {
    const std::int32_t id = vocabulary.find(word);
    if (id != Vocabulary::unknown) return id;
    return stop_words_.find(word) == Vocabulary::unknown ? id : stop_word;
  };
  return append_ids(texts, rules_, id_of, ids);
}

bool Tokenizer::encode_adding(std::span<const std::string_view> texts, Vocabulary& seen,
                              std::vector<std::int32_t>& ids) const {
  const auto id_of = [&seen, stop_word_count = stop_words_.size()](std::string_view word) {
    const std::int32_t id = seen.add(word);
    return id < stop_word_count ? stop_word : id;
  };
  return append_ids(texts, rules_, id_of, ids);
}

}  // namespace gatework
