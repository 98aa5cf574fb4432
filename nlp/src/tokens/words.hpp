// Finds the tokens in a text.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/nlp/tokenizer.hpp"

namespace gatework {

// Keeps its buffers from text to text, so it soon stops allocating.
class WordFinder {
 public:
  // Applies the rules' kind of token, case and lengths.
  explicit WordFinder(const TextRules& rules);

  // This many bytes may be read from the start of any word, however short.
  static constexpr std::size_t readable = 16;

  // The words have no zero bytes, and are valid until the next call.
  std::span<const std::string_view> find(std::string_view text);
  // The same, with the bytes that each comes from. The text must be in NFC.
  std::span<const std::string_view> find(std::string_view text, std::vector<Range>& places);

 private:
  // What is written in place of an ASCII character.
  struct Rewrite {
    char bytes[3];
    unsigned char size;
  };

  char* rewrite(std::int32_t code, char* out) const;
  // After each character it calls note(how far it has read, how far it has written).
  template <class Note>
  void keep_letters(std::string_view text, Note note);
  std::span<const std::string_view> list_words();
  void find_edges();

  TokenKind kind_;
  bool lowercase_;
  bool skip_joiners_;
  int min_length_;
  int max_length_;
  std::array<Rewrite, 128> ascii_ = {};
  std::string normalised_;
  std::string letters_;  // the tokens, with zero bytes between them
  std::size_t size_ = 0;
  std::vector<std::size_t> edges_;  // where words start and end in `letters_`, in turn
  std::vector<std::string_view> words_;
};

}  // namespace gatework
