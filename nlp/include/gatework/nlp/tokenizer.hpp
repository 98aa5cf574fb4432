// Turns text into tokens, and numbers each spelling as it is first met.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/vocabulary.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework {

constexpr int unlimited = std::numeric_limits<int>::max();

// What a token is, in any script. Combining marks stay with their letter, and all is in NFC. Except
// under `letters` and the last two, a script without spaces has a token for each character.
enum class TokenKind {
  letters,          // a run of letters
  alphanumeric,     // what lies between spaces, once all but letters and digits are deleted
  unpunctuated,     // the same, but symbols beyond ASCII, such as emoji, are not deleted
  words_and_marks,  // a run of letters and digits, or one punctuation mark or symbol
  word_characters,  // a run of letters, digits and underscores, as in scikit-learn
  verbatim,         // a punctuation mark, or all that lies between those and spaces, as in BERT
};

constexpr std::array<std::string_view, 6> token_kind_names = {
    "letters", "alphanumeric", "unpunctuated", "words_and_marks", "word_characters", "verbatim"};

struct TextRules {
  TokenKind tokens = TokenKind::letters;
  bool lowercase = true;
  // In characters. Shorter and longer tokens are dropped.
  int min_length = 1;
  int max_length = unlimited;
  // Tokens to drop, in any case. A stop word is tokenized like text, so "doesn't" drops "doesn" and
  // "t". Each of the others must be one token.
  std::vector<std::string> stop_words;
  std::vector<std::string> drop_words;
  // Regular expressions in RE2's syntax. Before all else, each match gives way to a space.
  std::vector<std::string> strip;
  // Counts the tokens that the rules above keep, whether or not a vocabulary knows them. Where a
  // text is cut therefore depends on the rules alone, and is the same in training and prediction.
  int max_tokens = unlimited;
  // The zero-width joiner and non-joiner only shape the letters beside them, so by default they
  // neither end a word nor part a mark from its letter.
  bool skip_joiners = true;

  bool operator==(const TextRules&) const = default;
};

// Texts must be valid UTF-8. One thread may use a tokenizer at a time.
class Tokenizer {
 public:
  explicit Tokenizer(TextRules rules);
  Tokenizer(Tokenizer&& other) noexcept;
  Tokenizer& operator=(Tokenizer&& other) noexcept;
  ~Tokenizer();

  // The text without the matches of `strip`, valid until the next call.
  std::string_view strip(std::string_view text);
  // Appends the numbers of a stripped text's tokens. It stops once `tokens` holds one more than
  // max_tokens, which tells the caller that the text is to be cut.
  void append(std::string_view text, std::vector<std::int32_t>& tokens);
  // Both of those, as strings and cut to the limit.
  std::vector<std::string> tokenize(std::string_view text);
  // The bytes of a text, as it is given, that each of its tokens comes from. None is cut.
  std::vector<Range> locate(std::string_view text);

  // Every spelling met so far, including dropped ones.
  [[nodiscard]] const Vocabulary& forms() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gatework
