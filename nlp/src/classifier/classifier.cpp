#include "gatework/nlp/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"

namespace gatework {
namespace {

Examples view_of(const EncodedRows& rows) {
  return {.offsets = rows.offsets, .tokens = rows.tokens, .labels = rows.labels};
}

}  // namespace

Classifier::Classifier(ModelDescription description, Backend& backend)
    : description_(std::move(description)),
      tokenizer_(description_.recipe.text),
      network_(
          std::make_unique<Network>(backend, Input{.vocabulary = description_.vocabulary.size()})) {
  add_layers(description_.recipe, std::ssize(classes()), *network_);
}

Classifier Classifier::create(const Recipe& recipe, const TrainingData& data, Backend& backend) {
  std::vector<std::int64_t> class_rows(data.schema.classes.size());
  for (const std::int32_t label : data.train.labels) ++class_rows[label];
  Classifier classifier({recipe, data.schema, class_rows, data.vocabulary}, backend);
  classifier.network_->parameters().initialise(recipe.training.seed);
  return classifier;
}

std::vector<EpochReport> Classifier::train(const TrainingData& data,
                                           const TrainingObserver& observer) {
  return gatework::train(*network_, view_of(data.train), view_of(data.valid),
                         description_.recipe.training, observer);
}

bool Classifier::encode(std::span<const std::string_view> texts, std::int32_t label,
                        EncodedRows& rows) const {
  const bool cut = tokenizer_.encode(texts, description_.vocabulary, rows.tokens);
  rows.close_row(label);
  return cut;
}

std::vector<Prediction> Classifier::predict(const EncodedRows& rows) {
  const std::vector<float> all = predict_probabilities(*network_, view_of(rows));
  if (!std::ranges::all_of(all, [](float value) { return std::isfinite(value); })) {
    throw Error("the model's scores are not numbers; train it again with a lower learning rate");
  }
  const std::vector<std::int64_t>& class_rows = description_.class_rows;
  const double training_rows = std::accumulate(class_rows.begin(), class_rows.end(), 0.0);
  std::vector<Prediction> predictions(rows.size());
  for (Index row = 0; row < rows.size(); ++row) {
    Prediction& prediction = predictions[row];
    std::vector<float>& probabilities = prediction.probabilities;
    prediction.uninformed = rows.row(row).empty();
    for (std::size_t k = 0; k < class_rows.size(); ++k) {
      probabilities.push_back(prediction.uninformed ? class_rows[k] / training_rows
                                                    : all[row * class_rows.size() + k]);
    }
    prediction.label = std::ranges::max_element(probabilities) - probabilities.begin();
  }
  return predictions;
}

Prediction Classifier::predict(std::span<const std::string_view> texts) {
  const std::vector<std::string>& columns = description_.schema.text;
  if (texts.size() != 1 && texts.size() != columns.size()) {
    throw Error(fmt::format(
        "the model reads {}, and was given {} texts for one example; put many examples in a file",
        excerpts(columns), texts.size()));
  }
  EncodedRows rows;
  const bool cut = encode(texts, -1, rows);
  Prediction prediction = std::move(predict(rows).front());
  prediction.cut = cut;
  return prediction;
}

ReadReport Classifier::stream(const std::vector<std::string>& sources, ReadOptions options,
                              ReadPurpose purpose,
                              const std::function<void(const Prediction&, std::int32_t)>& use) {
  options.model = description_.schema;
  ExampleReader reader(sources, options, purpose);
  constexpr std::size_t token_budget = 1 << 19;
  constexpr Index row_budget = 4096;
  std::int64_t cut_rows = 0;
  for (bool more = true; more;) {
    EncodedRows rows;
    std::vector<bool> cut;
    while (more && rows.tokens.size() < token_budget && rows.size() < row_budget) {
      const Example* example = reader.next();
      more = example != nullptr;
      if (more) cut.push_back(encode(example->texts, example->label, rows));
    }
    std::vector<Prediction> predictions = predict(rows);
    for (Index row = 0; row < rows.size(); ++row) {
      predictions[row].cut = cut[row];
      use(predictions[row], rows.labels[row]);
    }
    cut_rows += std::count(cut.begin(), cut.end(), true);
  }
  if (purpose == ReadPurpose::eval) reader.require_usable_rows();
  return report_of(reader, cut_rows);
}

ReadReport Classifier::predict(const std::vector<std::string>& sources, const ReadOptions& options,
                               const std::function<void(const Prediction&)>& use) {
  return stream(sources, options, ReadPurpose::predict,
                [&](const Prediction& prediction, std::int32_t /*label*/) { use(prediction); });
}

Evaluation Classifier::evaluate(const std::vector<std::string>& sources,
                                const ReadOptions& options) {
  Evaluation result = {ConfusionMatrix(std::ssize(classes()))};
  std::int64_t uninformed = 0;
  result.report = stream(sources, options, ReadPurpose::eval,
                         [&](const Prediction& prediction, std::int32_t label) {
                           result.confusion.add(label, prediction.label);
                           uninformed += prediction.uninformed ? 1 : 0;
                         });
  if (uninformed > 0) {
    result.report.warnings.push_back(fmt::format(
        "in {} of the rows the model knows no word, and answers with its commonest class",
        uninformed));
  }
  return result;
}

ConfusionMatrix Classifier::evaluate(const EncodedRows& rows) {
  ConfusionMatrix confusion(std::ssize(classes()));
  const std::vector<Prediction> predictions = predict(rows);
  for (Index row = 0; row < rows.size(); ++row) {
    confusion.add(rows.labels[row], predictions[row].label);
  }
  return confusion;
}

}  // namespace gatework
