// Any bytes as a file of word vectors.
#include <algorithm>
#include <cmath>

#include "fuzz/input_file.hpp"
#include "gatework/nlp/word_vectors.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gatework;
  return test::try_reading({data, size}, [](const std::string& path) {
    const WordVectors vectors = read_word_vectors(path, [](auto word) { return word.size() != 2; });
    const bool whole =
        std::ssize(vectors.values) == std::int64_t{vectors.words.size()} * vectors.width;
    if (!whole ||
        !std::ranges::all_of(vectors.values, [](float any) { return std::isfinite(any); }))
      std::abort();
  });
}
