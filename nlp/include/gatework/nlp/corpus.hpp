// Labelled texts held as a Tokenizer's numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gatework/io/evaluation.hpp"
#include "gatework/io/split.hpp"
#include "gatework/nlp/examples.hpp"
#include "gatework/nlp/row_facts.hpp"
#include "gatework/nlp/tokenizer.hpp"

namespace gatework {

struct TokenRows {
  LargeVector<std::int32_t> tokens;
  LargeVector<std::int64_t> offsets{0};  // row r has the tokens from offsets[r] to offsets[r + 1]

  [[nodiscard]] std::span<const std::int32_t> row(std::int64_t index) const {
    return {tokens.data() + offsets[index], tokens.data() + offsets[index + 1]};
  }
  // Ends a row whose tokens have been appended.
  void close_row() { offsets.push_back(std::ssize(tokens)); }
};

class Passages {
 public:
  void push_back(const Passage& passage);
  [[nodiscard]] Passage operator[](std::size_t row) const;
  [[nodiscard]] std::size_t size() const { return starts_.size() / 2; }
  [[nodiscard]] bool empty() const { return size() == 0; }

 private:
  LargeVector<char> letters_;
  LargeVector<std::size_t> starts_ = {0};  // of each place and each text
};

struct Corpus {
  std::vector<TokenRows> columns;    // one, unless the text columns are read apart
  TokenRows text_sizes;              // for each row, how many tokens each of its texts gave
  std::vector<std::int32_t> labels;  // into `classes`
  std::vector<std::string> classes;
  LabelType label_type = LabelType::text;
  LargeVector<std::uint64_t> hashes;  // of each row's stripped text, regardless of case and spacing
  LargeVector<std::uint64_t> groups;  // of its value in ReadOptions::split_by; 0 for none
  Passages passages;                  // if they were asked for
  RowFacts facts;                     // for the audit

  [[nodiscard]] std::int64_t size() const { return std::ssize(labels); }
  operator LabelledRows() const { return {labels, classes, hashes, groups}; }
  // Adds a row's tokens and label, and nothing else. Unless `apart`, the texts are joined.
  void add(const Example& example, Tokenizer& tokenizer, bool apart);
};

Passage passage_of(const Example& example);

// Reads `examples` to their end, and refuses data with no usable rows.
// For ReadPurpose::train it sorts the classes by value, and refuses a single class and rare labels.
// For a validation or test file, use ReadPurpose::eval with the training corpus's classes in
// ReadOptions::model, which keeps their numbering.
Corpus read_corpus(ExampleReader& examples, Tokenizer& tokenizer, bool keep_passages = false);

// How many rows of `other` have a text that is also in the given rows of `corpus`.
std::int64_t count_overlap(const Corpus& corpus, std::span<const std::int64_t> rows,
                           const Corpus& other);

// 0, 1, 2, ... for every row.
std::vector<std::int64_t> all_rows(const Corpus& corpus);

}  // namespace gatework
