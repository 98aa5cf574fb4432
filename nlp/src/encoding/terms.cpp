#include "encoding/terms.hpp"

#include <cmath>

namespace gatework {

std::span<const TermCounter::Count> TermCounter::count(const Corpus& corpus,
                                                       const Vocabulary& forms, std::int64_t row) {
  for (const Count& earlier : counts_) place_of_term_[earlier.term] = -1;
  counts_.clear();
  found_.clear();
  for (const TokenRows& column : corpus.columns) finder_->find(column.row(row), forms, found_);
  std::int32_t highest = 0;
  for (const Occurrence& one : found_) highest = std::max(highest, one.term);
  if (highest >= std::ssize(place_of_term_)) place_of_term_.resize(highest + 1, -1);

  // Whether a term is new cannot be predicted, so nothing branches on it.
  counts_.resize(found_.size() + 1);
  std::int32_t distinct = 0;
  for (const Occurrence& one : found_) {
    std::int32_t& place = place_of_term_[one.term];
    const std::int32_t is_new = place < 0 ? 1 : 0;
    counts_[distinct] = {one.term, 0, one.emphasis};
    place += is_new * (distinct + 1);
    distinct += is_new;
    ++counts_[place].times;
  }
  counts_.resize(distinct);
  return counts_;
}

LargeVector<std::int32_t> TermCounter::count_texts(const Corpus& corpus, const Vocabulary& forms,
                                                   std::span<const std::int64_t> rows,
                                                   Index terms) {
  LargeVector<std::int32_t> texts_with(terms);
  for (const std::int64_t row : rows) {
    for (const Count& one : count(corpus, forms, row)) {
      if (one.term >= std::ssize(texts_with)) texts_with.resize(one.term + 1);
      ++texts_with[one.term];
    }
  }
  return texts_with;
}

void TermCounter::spread(const Corpus& corpus, const Vocabulary& forms,
                         std::span<const std::int32_t> terms, std::span<const float> shares,
                         std::vector<std::vector<float>>& tokens) {
  std::vector<float> each(count(corpus, forms, 0).size());
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const std::int32_t place = place_of_term_[terms[at]];
    each[place] = shares[at] / counts_[place].times;
  }
  for (std::size_t column = 0; column < tokens.size(); ++column) {
    found_.clear();
    finder_->find(corpus.columns[column].row(0), forms, found_);
    for (const Occurrence& one : found_) {
      for (float& token : std::span(tokens[column]).subspan(one.first, one.count)) {
        token += each[place_of_term_[one.term]] / one.count;
      }
    }
  }
}

float idf_of(Index texts_with_it, Index texts) {
  return texts_with_it == 0 ? 0 : 1 + std::log((1.0F + texts) / (1.0F + texts_with_it));
}

void append_tf_idf(std::span<const TermCounter::Count> counts, std::span<const float> idf,
                   bool sublinear, TokenRows& rows, LargeVector<float>& weights) {
  const std::size_t first = weights.size();
  double squares = 0;
  for (const auto [term, times, emphasis] : counts) {
    if (idf[term] == 0) continue;
    const float frequency = sublinear && times > 1 ? 1 + std::log(1.0F * times) : times;
    const float weight = frequency * idf[term] * emphasis;
    rows.tokens.push_back(term);
    weights.push_back(weight);
    squares += weight * weight;
  }
  rows.close_row();
  const float scale = 1 / std::sqrt(squares);
  for (float& weight : std::span(weights).subspan(first)) weight *= scale;
}

}  // namespace gatework
