#include "gatework/nlp/featurizer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "features/kinds.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

[[noreturn]] void refuse_to_explain() {
  throw Error(
      "this model cannot be explained: its words go through a frozen encoder, which gatework runs "
      "only forward");
}

}  // namespace

FittedFeatures fit_featurizer(Recipe& recipe, const ChosenRows& rows,
                              const FeatureOptions& options) {
  check_features(recipe, options);
  return std::visit([&](auto& rules) { return fit_kind(rules, {recipe, rows, options}); },
                    recipe.features);
}

void check_features(const Recipe& recipe, const FeatureOptions& options) {
  if (recipe.find<EncoderRules>() != nullptr && options.backend == nullptr) {
    throw Error("a recipe with an [encoder] needs a Backend");
  }
  if (!options.vectors.empty() && recipe.find<EmbeddingRules>() == nullptr) {
    throw Error(fmt::format("the recipe {} has no embedding for {} to fill", excerpt(recipe.name),
                            setting::vectors.name()));
  }
  const auto* learner = recipe.find<LearnerSettings>();
  if (recipe.find<TfidfRules>() != nullptr && (learner == nullptr || !is_linear(learner->kind))) {
    throw Error(
        "TF-IDF needs a linear learner: set learner.kind to pa1, pa2, logistic, ridge or svm");
  }
}

std::shared_ptr<const Featurizer> read_featurizer(const StoredFeatures& stored) {
  return std::visit([&](const auto& rules) { return read_kind(rules, stored); },
                    stored.recipe.features);
}

TokenTrace Featurizer::Workspace::trace(const ChosenRows& /*row*/, std::size_t /*column*/) {
  refuse_to_explain();
}

Shares Featurizer::Workspace::spread(const ChosenRows& /*row*/, const EncodedRows& /*encoded*/,
                                     const Shares& /*shares*/) {
  refuse_to_explain();
}

TaskProgress progress_of(const TaskProgress& on_progress, const char* part) {
  return [&on_progress, part](std::string_view task, double done) {
    if (on_progress) on_progress(fmt::format("{} the {} rows", task, part), done);
  };
}

EncodedRows start_encoding(const ChosenRows& rows) {
  const Corpus& corpus = rows.corpus;
  EncodedRows encoded;
  for (const std::int64_t row : rows.numbers) {
    encoded.labels.push_back(corpus.labels[row]);
    if (!corpus.passages.empty()) encoded.passages.push_back(corpus.passages[row]);
  }
  encoded.is_informed.resize(encoded.size());
  encoded.is_cut.resize(encoded.size());
  return encoded;
}

Shares no_shares(const Corpus& corpus) {
  Shares shares;
  shares.reserve(corpus.columns.size());
  for (const TokenRows& column : corpus.columns) shares.emplace_back(column.row(0).size());
  return shares;
}

std::vector<Examples> EncodedRows::view() const {
  std::vector<Examples> examples;
  examples.reserve(inputs.size());
  for (const auto& [rows, features, weights, lexicon] : inputs) {
    examples.push_back({.offsets = rows.offsets,
                        .tokens = rows.tokens,
                        .features = features,
                        .labels = labels,
                        .lexicon = lexicon.get(),
                        .weights = weights});
  }
  return examples;
}

std::int64_t EncodedRows::count_cut() const { return std::ranges::count(is_cut, true); }

}  // namespace gatework
