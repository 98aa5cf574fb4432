// BERT's tokenizer. Unlike Hugging Face's, it takes "[SEP]" in a text for text.
#pragma once

#include <string_view>
#include <vector>

#include "gatework/io/vocabulary.hpp"

namespace gatework {

class WordPieces {
 public:
  struct Rules {
    bool lowercase = true;
    bool strip_accents = true;
    bool split_chinese = true;
  };

  // The id of each entry is its place in the list. Throws if a special one is missing.
  WordPieces(std::span<const std::string> entries, Rules rules);

  // Appends the pieces of a token of the kind `verbatim`.
  void append(std::string_view token, std::vector<std::int32_t>& ids) const;

  [[nodiscard]] std::int32_t opening() const { return opening_; }
  [[nodiscard]] std::int32_t closing() const { return closing_; }
  [[nodiscard]] std::int32_t unknown() const { return unknown_; }

 private:
  [[nodiscard]] std::int32_t find(std::string_view entry) const;
  void append_word(std::string_view word, std::vector<std::int32_t>& ids) const;

  Rules rules_;
  Vocabulary entries_;
  std::vector<std::int32_t> ids_;  // of each of those, since a list may repeat one
  std::int32_t opening_ = 0;
  std::int32_t closing_ = 0;
  std::int32_t unknown_ = 0;
};

}  // namespace gatework
