#include "features/terms.hpp"

#include <algorithm>
#include <cmath>

namespace gatework {

std::span<const TermCounter::Count> TermCounter::count(const ChosenRows& rows, std::int64_t row) {
  for (const Count& earlier : counts_) place_of_term_[earlier.term] = -1;
  counts_.clear();
  found_.clear();
  for (const TokenRows& column : rows.corpus.columns)
    finder_->find(column.row(row), rows.forms, found_);
  std::int32_t highest = 0;
  for (const Occurrence& one : found_) highest = std::max(highest, one.term);
  if (highest >= std::ssize(place_of_term_)) place_of_term_.resize(highest + 1, -1);

  // Whether a term is new cannot be predicted, so nothing branches on it.
  counts_.resize(found_.size() + 1);
  std::int32_t distinct = 0;
  for (const Occurrence& one : found_) {
    std::int32_t& place = place_of_term_[one.term];
    const std::int32_t is_new = place < 0 ? 1 : 0;
    counts_[distinct] = {one.term, 0, one.is_in_word};
    place += is_new * (distinct + 1);
    distinct += is_new;
    ++counts_[place].times;
  }
  counts_.resize(distinct);
  return counts_;
}

TermCounts TermCounter::count_rows(const ChosenRows& rows, bool sublinear) {
  TermCounts all;
  for (const std::int64_t row : rows.numbers) {
    for (const auto [term, times, is_in_word] : count(rows, row)) {
      all.terms.tokens.push_back(term);
      all.frequencies.push_back(sublinear && times > 1 ? 1 + std::log(1.0F * times) : times);
      all.is_in_word.push_back(is_in_word ? 1 : 0);
    }
    all.terms.close_row();
  }
  return all;
}

void TermCounter::spread(const ChosenRows& row, std::span<const std::int32_t> terms,
                         std::span<const float> shares, Shares& tokens) {
  std::vector<float> each(count(row, 0).size());
  for (std::size_t at = 0; at < terms.size(); ++at) {
    const std::int32_t place = place_of_term_[terms[at]];
    each[place] = shares[at] / counts_[place].times;
  }
  for (std::size_t column = 0; column < tokens.size(); ++column) {
    found_.clear();
    finder_->find(row.corpus.columns[column].row(0), row.forms, found_);
    for (const Occurrence& one : found_) {
      for (float& token : std::span(tokens[column]).subspan(one.first, one.count)) {
        token += each[place_of_term_[one.term]] / one.count;
      }
    }
  }
}

LargeVector<float> fit_idf(const TermCounts& counts, Index terms, Index min_texts) {
  LargeVector<std::int32_t> texts_with(terms);
  for (const std::int32_t term : counts.terms.tokens) ++texts_with[term];
  const Index texts = std::ssize(counts.terms.offsets) - 1;
  LargeVector<float> idf(terms);
  std::ranges::transform(texts_with, idf.begin(), [&](Index with_it) {
    return with_it < min_texts ? 0 : 1 + std::log((1.0F + texts) / (1.0F + with_it));
  });
  return idf;
}

// In place, since the counts can be most of a run's memory.
EncodedRows::Input weigh(TermCounts counts, std::span<const float> idf) {
  // A word has several runs of characters, which would otherwise outweigh it.
  constexpr float emphasis[] = {1, 0.7F};
  auto& [terms, offsets] = counts.terms;
  LargeVector<float>& weights = counts.frequencies;
  Index at = 0;
  Index kept = 0;
  for (std::int64_t& end : std::span(offsets).subspan(1)) {
    const Index first = kept;
    double squares = 0;
    for (; at < end; ++at) {
      const std::int32_t term = terms[at];
      if (idf[term] == 0) continue;
      const float weight = weights[at] * idf[term] * emphasis[counts.is_in_word[at]];
      terms[kept] = term;
      weights[kept++] = weight;
      squares += weight * weight;
    }
    end = kept;
    const float scale = 1 / std::sqrt(squares);
    for (float& weight : std::span(weights).subspan(first, kept - first)) weight *= scale;
  }
  terms.resize(kept);
  weights.resize(kept);
  return {.rows = std::move(counts.terms), .weights = std::move(weights)};
}

}  // namespace gatework
