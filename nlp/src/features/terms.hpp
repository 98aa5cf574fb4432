// Finds the terms of a text that are features of their own, and weighs them by TF-IDF.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gatework/nlp/featurizer.hpp"

namespace gatework {

struct Occurrence {
  std::int32_t term;
  std::int32_t first;  // of the tokens that it is made of
  std::int32_t count;
  bool is_in_word;  // it is a run of characters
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

// The distinct terms of each of some rows.
struct TermCounts {
  TokenRows terms;
  LargeVector<float> frequencies;
  LargeVector<std::uint8_t> is_in_word;
};

class TermCounter {
 public:
  explicit TermCounter(std::unique_ptr<TermFinder> finder) : finder_(std::move(finder)) {}

  // A frequency is how often the term is in the row, or with `sublinear` 1 + ln of that.
  TermCounts count_rows(const ChosenRows& rows, bool sublinear);
  // Passes each term's share of something to its tokens, evenly. `tokens` is by column.
  void spread(const ChosenRows& row, std::span<const std::int32_t> terms,
              std::span<const float> shares, Shares& tokens);

 private:
  struct Count {
    std::int32_t term;
    std::int32_t times;
    bool is_in_word;
  };

  // The distinct terms of a row, valid until the next call.
  std::span<const Count> count(const ChosenRows& rows, std::int64_t row);

  std::unique_ptr<TermFinder> finder_;
  std::vector<Occurrence> found_;
  LargeVector<std::int32_t> place_of_term_;  // in `counts_`, or -1
  std::vector<Count> counts_;
};

// Of each of that many terms. It is 0 for one that is in fewer than `min_texts` rows.
LargeVector<float> fit_idf(const TermCounts& counts, Index terms, Index min_texts = 1);

// A bag whose rows are frequency * idf, scaled to unit length. It lacks the terms whose idf is 0.
EncodedRows::Input weigh(TermCounts counts, std::span<const float> idf);

}  // namespace gatework
