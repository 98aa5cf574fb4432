// Finds the runs of letters in a text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/nlp/tokenizer.hpp"

namespace gatework {

// Keeps its buffers from text to text, so it soon stops allocating.
class WordFinder {
 public:
  // Applies the rules' case and lengths. The words are valid until the next call.
  std::span<const std::string_view> find(std::string_view text, const TextRules& rules);

 private:
  void keep_letters(std::string_view text, bool lowercase);
  void find_edges();

  std::string normalised_;
  std::string letters_;  // the text with a zero byte in place of everything but letters
  std::size_t size_ = 0;
  bool ascii_only_ = true;
  std::vector<std::size_t> edges_;  // where words start and end in `letters_`, in turn
  std::vector<std::string_view> words_;
};

}  // namespace gatework
