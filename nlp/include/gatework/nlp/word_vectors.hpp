// Reads pretrained word vectors in the text formats of GloVe, word2vec and fastText.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/vocabulary.hpp"

namespace gatework {

struct WordVectors {
  Vocabulary words;  // those that were wanted, in NFC and in the file's order
  int width = 0;
  std::vector<float> values;
  std::int64_t words_in_file = 0;

  [[nodiscard]] std::span<const float> of(std::int32_t word) const {
    return std::span(values).subspan(std::size_t{1} * word * width, width);
  }
};

// The file may be compressed, and may have a header line. `wanted` is asked about each word in
// turn; only a word's first vector counts. A line that is cut off is an error, wanted or not.
WordVectors read_word_vectors(const std::string& path,
                              const std::function<bool(std::string_view)>& wanted);

}  // namespace gatework
