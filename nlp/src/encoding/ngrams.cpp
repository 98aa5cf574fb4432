#include "encoding/ngrams.hpp"

#include <algorithm>
#include <cmath>

#include <xxhash.h>

#include "unicode.hpp"

namespace gatework {
namespace {

// A word has several runs of characters, which would otherwise outweigh it.
constexpr float emphasis_of_runs = 0.7F;

// Each kind of n-gram hashes with a seed of its own.
enum Kind : std::uint8_t { spelled, lowered, run };

std::uint64_t hash_of(std::string_view text, Kind kind) {
  return XXH3_64bits_withSeed(text.data(), text.size(), kind);
}

std::uint64_t hash_of_pair(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t both[] = {first, second};
  return XXH3_64bits(both, sizeof both);
}

}  // namespace

NgramCounter::NgramCounter(NgramRules rules, Index table_rows)
    : rules_(rules), place_of_row_(table_rows, -1) {}

std::int32_t NgramCounter::row_of(std::uint64_t hash) const {
  return static_cast<std::int32_t>((hash >> 32) * place_of_row_.size() >> 32);
}

void NgramCounter::learn(std::string_view form) {
  constexpr std::size_t most_runs = 32;
  const std::string word = unicode::lower(form);
  const Index first = std::ssize(run_rows_);
  if (rules_.characters > 0) {
    const std::string padded = " " + word + " ";
    unicode::find_characters(std::string_view(padded).substr(0, 4 * (most_runs + 16)), starts_);
    for (std::size_t at = 0; at < most_runs && at + rules_.characters < starts_.size(); ++at) {
      const std::string_view characters(&padded[starts_[at]],
                                        &padded[starts_[at + rules_.characters]]);
      run_rows_.push_back(row_of(hash_of(characters, run)));
    }
  }
  forms_.push_back(
      {hash_of(form, spelled), hash_of(word, lowered), {first, std::ssize(run_rows_)}});
}

void NgramCounter::tally(std::int32_t row, float emphasis) {
  std::int32_t& place = place_of_row_[row];
  if (place < 0) {
    place = static_cast<std::int32_t>(counts_.size());
    counts_.push_back({row, 0, emphasis});
  }
  ++counts_[place].times;
}

std::span<const NgramCounter::Count> NgramCounter::count(const Corpus& corpus,
                                                         const Vocabulary& forms,
                                                         std::int64_t row) {
  while (std::ssize(forms_) < forms.size()) learn(forms.word(static_cast<int>(forms_.size())));
  for (const Count& earlier : counts_) place_of_row_[earlier.row] = -1;
  counts_.clear();
  for (const TokenRows& column : corpus.columns) {
    Form last = {};  // the first pair is with the start of the text
    for (const std::int32_t token : column.row(row)) {
      const Form& form = forms_[token];
      for (const std::uint64_t hash :
           {form.spelled, form.lowered, hash_of_pair(last.spelled, form.spelled),
            hash_of_pair(last.lowered, form.lowered)}) {
        tally(row_of(hash), 1);
      }
      for (Index at = form.runs.begin; at < form.runs.end; ++at)
        tally(run_rows_[at], emphasis_of_runs);
      last = form;
    }
  }
  return counts_;
}

std::vector<float> fit_idf(NgramRules rules, const Corpus& corpus, const Vocabulary& forms,
                           std::span<const std::int64_t> rows) {
  // Eight rows for a token leave most n-grams a row of their own. Many classes must make do with
  // fewer, to keep the table within eight times its size for two.
  Index wanted = 1024;
  for (const TokenRows& column : corpus.columns) {
    for (const std::int64_t row : rows) wanted += 8 * std::ssize(column.row(row));
  }
  const Index logits = logits_for(std::ssize(corpus.classes));
  const Index size =
      std::min<Index>(wanted, divide_up(Index{8} * rules.max_rows, std::max<Index>(logits, 8)));

  NgramCounter counter(rules, size);
  std::vector<std::int32_t> texts_with(size);
  for (const std::int64_t row : rows) {
    for (const NgramCounter::Count& count : counter.count(corpus, forms, row))
      ++texts_with[count.row];
  }
  std::vector<float> idf(size);
  for (Index at = 0; at < size; ++at) {
    if (texts_with[at] > 0) idf[at] = 1 + std::log((1.0F + rows.size()) / (1.0F + texts_with[at]));
  }
  return idf;
}

void append_tf_idf(std::span<const NgramCounter::Count> counts, std::span<const float> idf,
                   TokenRows& rows, std::vector<float>& weights) {
  const std::size_t first = weights.size();
  double squares = 0;
  for (const auto [row, times, emphasis] : counts) {
    if (idf[row] == 0) continue;
    const float weight = (times == 1 ? 1 : 1 + std::log(1.0F * times)) * idf[row] * emphasis;
    rows.tokens.push_back(row);
    weights.push_back(weight);
    squares += weight * weight;
  }
  rows.close_row();
  const float scale = 1 / std::sqrt(squares);
  for (float& weight : std::span(weights).subspan(first)) weight *= scale;
}

}  // namespace gatework
