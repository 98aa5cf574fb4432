// A bag of listed terms for each text.
#include <algorithm>

#include "features/kinds.hpp"
#include "features/terms.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

class TfidfWorkspace final : public Featurizer::Workspace {
 public:
  TfidfWorkspace(TfidfRules rules, Index max_tokens, const Dictionary& dictionary)
      : rules_(rules),
        max_tokens_(max_tokens),
        terms_(dictionary.vocabularies.front()),
        idf_(dictionary.idf),
        counter_(listed_terms(rules, max_tokens,
                              [this](std::string_view term) { return terms_.find(term); })) {}

  EncodedRows encode(const ChosenRows& rows, const TaskProgress& /*on_progress*/) override {
    return with_bag(rows, weigh(counter_.count_rows(rows, rules_.sublinear), idf_));
  }

  [[nodiscard]] EncodedRows with_bag(const ChosenRows& rows, EncodedRows::Input bag) const {
    EncodedRows encoded = start_encoding(rows);
    const auto informs = [this](std::int32_t term) {
      return !unicode::is_punctuation(terms_.word(term));
    };
    for (Index at = 0; at < encoded.size(); ++at) {
      encoded.is_informed[at] = std::ranges::any_of(bag.rows.row(at), informs);
      encoded.is_cut[at] = std::ssize(rows.corpus.columns[0].row(rows.numbers[at])) > max_tokens_;
    }
    encoded.inputs.push_back(std::move(bag));
    return encoded;
  }

  TokenTrace trace(const ChosenRows& row, std::size_t column) override {
    TokenTrace trace;
    for (const std::int32_t form : row.corpus.columns[column].row(0)) {
      if (std::ssize(trace.is_known) == max_tokens_) break;
      trace.is_known.push_back(rules_.shortest > 1 ||
                               terms_.find(row.forms.word(form)) != Vocabulary::unknown);
    }
    return trace;
  }

  Shares spread(const ChosenRows& row, const EncodedRows& encoded, const Shares& shares) override {
    Shares tokens = no_shares(row.corpus);
    counter_.spread(row, encoded.inputs[0].rows.tokens, shares[0], tokens);
    return tokens;
  }

 private:
  TfidfRules rules_;
  Index max_tokens_;
  const Vocabulary& terms_;
  std::span<const float> idf_;
  TermCounter counter_;
};

class TfidfFeaturizer final : public Featurizer {
 public:
  TfidfFeaturizer(Dictionary dictionary, TfidfRules rules, Index max_tokens)
      : Featurizer(std::move(dictionary)), rules_(rules), max_tokens_(max_tokens) {}

  [[nodiscard]] std::unique_ptr<Workspace> workspace(Backend* /*backend*/) const override {
    return std::make_unique<TfidfWorkspace>(rules_, max_tokens_, dictionary());
  }
  [[nodiscard]] std::vector<Input> inputs() const override {
    return {{.vocabulary = std::ssize(dictionary().idf), .bag = true}};
  }

 private:
  TfidfRules rules_;
  Index max_tokens_;
};

// Leaves out the terms whose idf is 0, and numbers the others afresh, in the bag as well.
Dictionary drop_rare_terms(const Vocabulary& all, std::span<const float> idf,
                           EncodedRows::Input& bag) {
  Dictionary dictionary;
  Vocabulary& kept = dictionary.vocabularies.emplace_back();
  LargeVector<std::int32_t> new_numbers(all.size());
  for (std::int32_t term = 0; term < all.size(); ++term) {
    if (idf[term] == 0) continue;
    new_numbers[term] = kept.add(all.word(term));
    dictionary.idf.push_back(idf[term]);
  }
  for (std::int32_t& term : bag.rows.tokens) term = new_numbers[term];
  return dictionary;
}

}  // namespace

FittedFeatures fit_kind(const TfidfRules& rules, const FeatureFit& job) {
  const Index max_tokens = job.recipe.text.max_tokens;
  Vocabulary all;
  TermCounts counts = TermCounter(listed_terms(rules, max_tokens, [&](std::string_view term) {
                        return all.add(term);
                      })).count_rows(job.rows, rules.sublinear);
  Dictionary dictionary = {.idf = fit_idf(counts, all.size(), rules.min_texts)};
  EncodedRows::Input bag = weigh(std::move(counts), dictionary.idf);
  if (rules.min_texts > 1) {
    dictionary = drop_rare_terms(all, dictionary.idf, bag);
  } else {
    dictionary.vocabularies.push_back(std::move(all));
  }
  auto featurizer = std::make_shared<TfidfFeaturizer>(std::move(dictionary), rules, max_tokens);
  auto workspace = std::make_unique<TfidfWorkspace>(rules, max_tokens, featurizer->dictionary());
  EncodedRows rows = workspace->with_bag(job.rows, std::move(bag));
  return {std::move(featurizer), std::move(workspace), std::move(rows)};
}

std::shared_ptr<Featurizer> read_kind(const TfidfRules& rules, const StoredFeatures& stored) {
  Dictionary dictionary = read_dictionary(stored, true);
  if (std::ssize(dictionary.idf) != dictionary.entries()) {
    stored.file.fail("its table of n-grams has the wrong size");
  }
  return std::make_shared<TfidfFeaturizer>(std::move(dictionary), rules,
                                           stored.recipe.text.max_tokens);
}

}  // namespace gatework
