// Plain text as a language model reads it: a Unicode character at a time, in NFC.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gatework/core/large_vector.hpp"
#include "gatework/io/network_model.hpp"

namespace gatework {

using CodePoints = LargeVector<std::int32_t>;

// Throws unless it is valid UTF-8.
CodePoints code_points_of(std::string_view text);
// The same without NFC. A byte that is not UTF-8 gives a negative code.
CodePoints decode(std::string_view text);
// The files, one after another, with \n for every line end. Throws if they have no text.
CodePoints read_code_points(const std::vector<std::string>& sources, const std::string& encoding);
std::string as_utf8(std::span<const std::int32_t> codes);

// A text's tokens, after the one that stands for whatever came before it.
struct CharacterText {
  LargeVector<std::int32_t> tokens;
  Index unknown = 0;  // of its characters

  [[nodiscard]] Index size() const { return std::max<Index>(std::ssize(tokens) - 1, 0); }
};

// Numbers the characters from 1, the commonest first. Token 0 stands for all others.
class Alphabet {
 public:
  static constexpr std::int32_t unknown = 0;

  Alphabet() = default;
  explicit Alphabet(std::span<const std::int32_t> codes);
  static Alphabet commonest_in(std::span<const std::int32_t> text, Index most);

  // With the unknown token.
  [[nodiscard]] Index size() const { return std::ssize(codes_) + 1; }
  [[nodiscard]] std::span<const std::int32_t> codes() const { return codes_; }
  // A text starts as if after a line's end; or without that character, after the commonest.
  [[nodiscard]] CharacterText encode(std::span<const std::int32_t> text) const;

 private:
  [[nodiscard]] std::int32_t token_of(std::int32_t code) const {
    return code < std::ssize(tokens_) ? tokens_[code] : unknown;
  }

  std::vector<std::int32_t> codes_;
  std::vector<std::int32_t> tokens_;  // by code
};

struct LanguageRules {
  static constexpr TaskKind task = TaskKind::language;

  int max_characters = 4096;  // in the alphabet
  // A text is cut into passages of about this many characters, which a batch reads side by side.
  int passage = 2048;
  // A short text gets smaller batches, so that an epoch has about this many updates.
  int epoch_steps = 1;

  std::vector<Key> keys() {
    return {{"max_characters", &max_characters, 1, 200'000},
            {"passage", &passage, 1, 1'000'000},
            {"epoch_steps", &epoch_steps, 1, 1'000'000}};
  }
};

using LanguageRecipe = TaskRecipe<LanguageRules>;

struct LanguageData {
  LanguageRecipe recipe;
  Alphabet alphabet;  // of the training text
  CharacterText train;
  CharacterText valid;
  CharacterText test;

  void add_to(Digest& digest) const;
  [[nodiscard]] double positions() const { return train.size(); }
};

// The end of the text is for testing, and what comes before that for validation, unless the sources
// have files for those parts.
LanguageData read_language_data(const DataSources& sources, LanguageRecipe recipe);

}  // namespace gatework
