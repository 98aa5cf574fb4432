#include "gatework/nlp/training_data.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "features/kinds.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

std::vector<float> class_weights_of(const ModelDescription& model) {
  if (model.recipe.class_weights == "none") return model.recipe.training.class_weights;
  return weigh_classes(model.recipe.class_weights, model.schema.classes, model.class_rows);
}

void require_words(const TrainingData& data) {
  if (std::ranges::contains(data.train.is_informed, true)) return;
  const Recipe& recipe = data.model.recipe;
  if (data.model.featurizer->encoder() != nullptr) {
    throw Error("the encoder knows no word of any training row; choose another");
  }
  const auto* tfidf = recipe.find<TfidfRules>();
  const std::string remedy =
      fmt::format("; check {}{}, or change one with {}", advice("{} and ", {setting::text.name()}),
                  setting::strip.name(), setting::any_recipe_change.name());
  throw Error(fmt::format(
      "no training row has a word that the recipe keeps, with text.tokens = {}, text.min_length = "
      "{}, text.stop_words = {} and {} = {}{}",
      token_kind_names[static_cast<int>(recipe.text.tokens)], recipe.text.min_length,
      recipe.stop_list, tfidf != nullptr ? "tfidf.min_texts" : "vocabulary.min_count",
      tfidf != nullptr ? tfidf->min_texts : recipe.find<EmbeddingRules>()->vocabulary.min_count,
      remedy));
}

void check_split(const TextData& texts, const Split& split, const Recipe& recipe) {
  if (!texts.suits(recipe)) {
    throw Error(
        fmt::format("the recipe {} makes other tokens than those that were read; read the "
                    "data again for it",
                    excerpt(recipe.name)));
  }
  const auto is_row = [&](std::int64_t row) { return row >= 0 && row < texts.corpus.size(); };
  for (const auto* rows : {&split.train, &split.valid, &split.test}) {
    if (!std::ranges::all_of(*rows, is_row)) throw Error("the split is of some other data");
  }
}

// For data that has its model and its training rows.
void encode_the_rest(const TextData& texts, const Split& split, Featurizer::Workspace& workspace,
                     const TaskProgress& on_progress, TrainingData& data) {
  data.reports = texts.reports;
  data.reports[0].warnings.append_range(split.warnings);
  data.reports[0].cut_rows = data.train.count_cut();
  std::size_t given_files = 0;
  const auto encode = [&](const Corpus& given, const std::vector<std::int64_t>& held_out,
                          const char* part) {
    const bool is_given = given.size() > 0;
    ReadReport& report = data.reports[is_given ? ++given_files : 0];
    const std::int64_t overlap = is_given ? count_overlap(texts.corpus, split.train, given) : 0;
    if (overlap > 0) {
      report.warnings.push_back(
          fmt::format("{} of the {} {} rows are also training rows, which flatters the score",
                      overlap, given.size(), part));
    }
    EncodedRows rows = workspace.encode({is_given ? given : texts.corpus, texts.tokenizer.forms(),
                                         is_given ? all_rows(given) : held_out},
                                        progress_of(on_progress, part));
    report.cut_rows += rows.count_cut();
    return rows;
  };
  data.valid = encode(texts.given_valid, split.valid, "validation");
  data.test = encode(texts.given_test, split.test, "test");
  for (ReadReport& report : data.reports) {
    report.rest_is_read = data.model.featurizer->reads_past_limit();
  }
  data.audit = texts.audit.get();
}

}  // namespace

LabelValue ModelDescription::label(std::size_t k) const {
  return label_value(schema.classes[k], schema.label_type).value_or(schema.classes[k]);
}

std::vector<float> ModelDescription::class_shares() const {
  const double all = std::accumulate(class_rows.begin(), class_rows.end(), 0.0);
  std::vector<float> shares(class_rows.size());
  std::ranges::transform(class_rows, shares.begin(), [all](double own) { return own / all; });
  return shares;
}

TrainingData fit_and_encode(const TextData& texts, const Split& split, const Recipe& recipe,
                            const FeatureOptions& options) {
  check_split(texts, split, recipe);
  ModelDescription model = {recipe, texts.schema};
  model.recipe.valid_fraction = texts.sources.valid_fraction.value_or(recipe.valid_fraction);
  model.recipe.test_fraction = texts.sources.test_fraction.value_or(recipe.test_fraction);
  model.class_rows.resize(texts.corpus.classes.size());
  for (const std::int64_t row : split.train) ++model.class_rows[texts.corpus.labels[row]];
  model.recipe.training.class_weights = class_weights_of(model);

  FittedFeatures fitted =
      fit_featurizer(model.recipe, {texts.corpus, texts.tokenizer.forms(), split.train}, options);
  model.featurizer = fitted.featurizer;
  TrainingData data = {std::move(model), std::move(fitted.pretrained), std::move(fitted.rows)};
  require_words(data);
  encode_the_rest(texts, split, *fitted.workspace, options.on_progress, data);

  Embedding::Settings* embedding = data.model.recipe.embedding();
  if (embedding != nullptr && !embedding->trainable && !data.pretrained) {
    embedding->trainable = true;
    data.reports[0].warnings.push_back(
        fmt::format("the recipe is meant for {}; without them it trains an embedding of its own",
                    setting::vectors.name()));
  }
  return data;
}

TrainingData encode_for(const TextData& texts, const Split& split, const ModelDescription& model,
                        const FeatureOptions& options) {
  check_split(texts, split, model.recipe);
  if (texts.schema.classes != model.schema.classes) {
    throw Error("the data was read with other classes than the model's; read it for the model");
  }
  if (model.schema.separate_columns && texts.schema.text.size() != model.schema.text.size()) {
    throw Error("the data was read with other columns than the model's; read it for the model");
  }
  TrainingData data = {model};
  data.model.recipe.training.class_weights = class_weights_of(model);
  const auto workspace = model.featurizer->workspace(options.backend);
  data.train = workspace->encode({texts.corpus, texts.tokenizer.forms(), split.train},
                                 progress_of(options.on_progress, "training"));
  encode_the_rest(texts, split, *workspace, options.on_progress, data);
  return data;
}

TrainingData read_training_data(const DataSources& sources, const Recipe& recipe, Backend* backend,
                                const TaskProgress& on_progress) {
  const FeatureOptions options = {sources.vectors, backend, on_progress};
  check_features(recipe, options);  // before the long work of reading
  const TextData texts(sources, recipe, backend == nullptr ? 1 : backend->threads());
  return fit_and_encode(texts, split_rows(texts, recipe), recipe, options);
}

}  // namespace gatework
