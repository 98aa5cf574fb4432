// Counts a text's words, pairs of words and runs of characters, hashed into the rows of a table.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gatework/nlp/corpus.hpp"
#include "gatework/nlp/recipe.hpp"

namespace gatework {

// It works out each form once, so it must serve a single Tokenizer.
class NgramCounter {
 public:
  struct Count {
    std::int32_t row;
    std::int32_t times;
    float emphasis;  // of its kind of n-gram
  };

  NgramCounter(NgramRules rules, Index table_rows);

  // The distinct rows that a row of the corpus has, valid until the next call.
  std::span<const Count> count(const Corpus& corpus, const Vocabulary& forms, std::int64_t row);

 private:
  struct Form {
    std::uint64_t spelled;  // hashes of it as it is written, and in lower case
    std::uint64_t lowered;
    Range runs;  // in `run_rows_`
  };

  void learn(std::string_view form);
  [[nodiscard]] std::int32_t row_of(std::uint64_t hash) const;
  void tally(std::int32_t row, float emphasis);

  NgramRules rules_;
  std::vector<Form> forms_;
  std::vector<std::int32_t> run_rows_;
  std::vector<std::int32_t> place_of_row_;  // in `counts_`, or -1
  std::vector<Count> counts_;
  std::vector<std::size_t> starts_;
};

// The inverse document frequency of each row of a table that is sized to suit the given texts.
std::vector<float> fit_idf(NgramRules rules, const Corpus& corpus, const Vocabulary& forms,
                           std::span<const std::int64_t> rows);

// Appends a row of (1 + log(times)) * idf * emphasis, scaled to unit length.
void append_tf_idf(std::span<const NgramCounter::Count> counts, std::span<const float> idf,
                   TokenRows& rows, std::vector<float>& weights);

}  // namespace gatework
