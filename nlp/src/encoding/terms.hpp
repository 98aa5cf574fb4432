// Finds the terms of a text that are features of their own, and weighs them by TF-IDF.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gatework/nlp/corpus.hpp"
#include "gatework/nlp/recipe.hpp"

namespace gatework {

struct Occurrence {
  std::int32_t term;
  std::int32_t first;  // of the tokens that it is made of
  std::int32_t count;
  float emphasis;  // of its kind of term
};

// It works out each form once, so it must serve a single Tokenizer.
class TermFinder {
 public:
  virtual ~TermFinder() = default;

  // Appends those of one column of one row.
  virtual void find(std::span<const std::int32_t> tokens, const Vocabulary& forms,
                    std::vector<Occurrence>& found) = 0;
};

// Words, pairs of words and runs of characters, hashed into the rows of a table.
std::unique_ptr<TermFinder> hashed_terms(NgramRules rules, Index table_rows);
// Runs of tokens, with a space between them. `number_of` may answer Vocabulary::unknown.
std::unique_ptr<TermFinder> listed_terms(TfidfRules rules, Index max_tokens,
                                         std::function<std::int32_t(std::string_view)> number_of);

class TermCounter {
 public:
  struct Count {
    std::int32_t term;
    std::int32_t times;
    float emphasis;
  };

  explicit TermCounter(std::unique_ptr<TermFinder> finder) : finder_(std::move(finder)) {}

  // The distinct terms of a row, valid until the next call.
  std::span<const Count> count(const Corpus& corpus, const Vocabulary& forms, std::int64_t row);
  // For each term, how many of the rows have it. There are at least `terms`.
  LargeVector<std::int32_t> count_texts(const Corpus& corpus, const Vocabulary& forms,
                                        std::span<const std::int64_t> rows, Index terms);
  // Passes each term's share of something to its tokens, evenly. `tokens` is by column.
  void spread(const Corpus& corpus, const Vocabulary& forms, std::span<const std::int32_t> terms,
              std::span<const float> shares, std::vector<std::vector<float>>& tokens);

 private:
  std::unique_ptr<TermFinder> finder_;
  std::vector<Occurrence> found_;
  LargeVector<std::int32_t> place_of_term_;  // in `counts_`, or -1
  std::vector<Count> counts_;
};

// 0 for a term that no text has.
float idf_of(Index texts_with_it, Index texts);

// Appends a row of times * idf * emphasis, scaled to unit length. `sublinear` puts 1 + ln(times) in
// the place of the first.
void append_tf_idf(std::span<const TermCounter::Count> counts, std::span<const float> idf,
                   bool sublinear, TokenRows& rows, LargeVector<float>& weights);

}  // namespace gatework
