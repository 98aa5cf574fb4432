// Turns text into words, or straight into their ids.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/nlp/vocabulary.hpp"

namespace gatework {

// A token is a run of letters in any script, with their combining marks, in NFC.
struct TextRules {
  static constexpr int unlimited = std::numeric_limits<int>::max();

  bool lowercase = true;
  // In characters. Shorter and longer tokens are dropped.
  int min_length = 1;
  int max_length = unlimited;
  // Entries are tokenized like any text, so "doesn't" drops "doesn" and "t".
  std::vector<std::string> stop_words;
  // Counts the tokens that the rules above keep, whether or not a vocabulary knows them. Where a
  // text is cut therefore depends on the rules alone, and is the same in training and prediction.
  int max_tokens = unlimited;
};

struct TokenizedText {
  std::vector<std::string> words;
  bool cut = false;  // whether tokens past max_tokens were left out
};

// `texts` are the columns of one example, which are joined in order; they must be valid UTF-8.
// Any number of threads may share a tokenizer.
class Tokenizer {
 public:
  explicit Tokenizer(TextRules rules);

  [[nodiscard]] TokenizedText tokenize(std::span<const std::string_view> texts) const;

  // Appends the ids of the tokens that `vocabulary` knows. Returns whether the text was cut.
  // The vocabulary must hold no stop words, as is true of one built under the same rules.
  bool encode(std::span<const std::string_view> texts, const Vocabulary& vocabulary,
              std::vector<std::int32_t>& ids) const;

  // As encode(), but adds new words to `seen`. That must have begun as a copy of stop_words(), so
  // that a single lookup both numbers a token and tells whether to drop it.
  bool encode_adding(std::span<const std::string_view> texts, Vocabulary& seen,
                     std::vector<std::int32_t>& ids) const;

  [[nodiscard]] const TextRules& rules() const { return rules_; }
  [[nodiscard]] const Vocabulary& stop_words() const { return stop_words_; }

 private:
  TextRules rules_;
  Vocabulary stop_words_;
};

}  // namespace gatework
