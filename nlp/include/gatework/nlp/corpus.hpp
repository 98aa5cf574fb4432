// Labelled texts held as token ids, and the vocabulary that their training rows give.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gatework/nlp/examples.hpp"
#include "gatework/nlp/tokenizer.hpp"
#include "gatework/nlp/vocabulary.hpp"

namespace gatework {

struct EncodedRows {
  std::vector<std::int32_t> tokens;
  std::vector<std::int64_t> offsets{0};  // row r has the tokens from offsets[r] to offsets[r + 1]
  std::vector<std::int32_t> labels;

  [[nodiscard]] std::int64_t size() const { return std::ssize(labels); }
  [[nodiscard]] std::span<const std::int32_t> row(std::int64_t index) const {
    return {tokens.data() + offsets[index], tokens.data() + offsets[index + 1]};
  }
  // Ends a row whose tokens have been appended.
  void close_row(std::int32_t label) {
    offsets.push_back(std::ssize(tokens));
    labels.push_back(label);
  }
};

struct Corpus {
  EncodedRows rows;  // tokens index `words`, labels index `classes`
  Vocabulary words;  // every word met and the stop words; not a model's vocabulary
  std::vector<std::string> classes;
  std::vector<std::uint64_t> hashes;  // of each row's text, regardless of case and spacing
  std::int64_t cut_rows = 0;
};

// Reads `examples` to their end, and refuses data with no usable rows.
// For ReadPurpose::train it sorts the classes, and refuses a single class and rare labels.
// For a --valid or --test file, use ReadPurpose::eval with the training corpus's classes in
// ReadOptions::model, which keeps their numbering.
Corpus read_corpus(ExampleReader& examples, const Tokenizer& tokenizer);

// How many rows of `other` have a text that is also in the given rows of `corpus`.
std::int64_t count_overlap(const Corpus& corpus, std::span<const std::int64_t> rows,
                           const Corpus& other);

// The words of the given rows: the most frequent first, and ties in byte order.
Vocabulary build_vocabulary(const Corpus& corpus, std::span<const std::int64_t> rows);

// The given rows, with the ids that Tokenizer::encode() gives their texts for `vocabulary`.
EncodedRows encode_rows(const Corpus& corpus, std::span<const std::int64_t> rows,
                        const Vocabulary& vocabulary);

// 0, 1, 2, ... for every row.
std::vector<std::int64_t> all_rows(const Corpus& corpus);

}  // namespace gatework
