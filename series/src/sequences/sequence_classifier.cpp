#include "gatework/series/sequence_classifier.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/layers/pooling.hpp"
#include "gatework/io/printable.hpp"

namespace gatework {
namespace {

// Without whatever would reduce a sequence to one vector.
Layers for_each_step(Layers layers) {
  std::erase_if(layers, [](const LayerSpec& any) {
    return any.kind == Mean::kind || any.kind == Maximum::kind;
  });
  for (LayerSpec& layer : layers) {
    for (const Key& key : layer.keys()) {
      if (key.name == "all_steps") key.set(true);
    }
  }
  return layers;
}

// Since sequences lie end to end, their pieces are only more offsets.
std::vector<std::int64_t> cut_into_pieces(std::span<const std::int64_t> offsets, Index longest) {
  std::vector<std::int64_t> cuts = {0};
  for (const auto [begin, end] : std::views::pairwise(offsets)) {
    const Index pieces = divide_up(end - begin, longest);
    for (Index piece = 0; piece < pieces; ++piece)
      cuts.push_back(Range{begin, end}.part(piece, pieces).end);
  }
  return cuts;
}

}  // namespace

SequenceClassifier::SequenceClassifier(const SequenceData& data, Backend& backend)
    : NetworkModel(data.recipe), schema_(data.schema) {
  build(backend);
  network_->parameters().initialise(recipe_.training.seed);
}

SequenceClassifier::SequenceClassifier(const SafetensorsFile& file, Backend& backend)
    : NetworkModel(file), scorecard_(Scorecard::read(file)) {
  read_data_entry(file, schema_.labels, schema_.class_rows);
  schema_.features = Features::read(file);
  schema_.per_step = recipe_.rules.answers == SequenceRules::Answers::steps;
  build(backend);
  network_->read(file);
}

void SequenceClassifier::build(Backend& backend) {
  NetworkRecipe plan = recipe_;
  if (schema_.per_step) plan.layers = for_each_step(plan.layers);
  network_ = plan.build({.features = schema_.features.width()}, logits_for(std::ssize(classes())),
                        backend);
  if (!schema_.per_step) class_count(*network_);
}

void SequenceClassifier::write(SafetensorsWriter& writer) const {
  write_data_entry(schema_.labels, schema_.class_rows, writer);
  schema_.features.write(writer);

  if (scorecard_) scorecard_->write(writer);
}

std::vector<EpochReport> SequenceClassifier::learn(const SequenceData& data,
                                                   const TrainingOptions& options) {
  Examples training = data.train.view();
  const std::vector<std::int64_t> pieces = cut_into_pieces(training.offsets, recipe_.rules.piece);
  if (schema_.per_step) training.offsets = pieces;
  std::vector<EpochReport> history = gatework::train(
      *network_, training, data.valid.labelled() > 0 ? data.valid.view() : Examples(),
      recipe_.training, options.observer, options.checkpointing, options.ranks);
  const bool has_test = data.test.labelled() > 0;
  if (has_test || data.valid.labelled() > 0)
    scorecard_ = Scorecard::of(evaluate(has_test ? data.test : data.valid), has_test);
  return history;
}

std::vector<Prediction> SequenceClassifier::predict(const SequenceSet& set) {
  const std::vector<float> all = network_->calibration().probabilities(
      {.columns = network_->output().width, .logits = gatework::predict(*network_, set.view())});
  std::vector<Prediction> predictions;
  for (const std::span<const float> own : std::views::chunk(all, classes().size())) {
    predictions.push_back({{own.begin(), own.end()},
                           static_cast<std::int32_t>(std::ranges::max_element(own) - own.begin())});
  }
  return predictions;
}

Evaluation SequenceClassifier::evaluate(const SequenceSet& set) {
  Evaluation evaluation(classes());
  for (const auto& [prediction, label, origin] :
       std::views::zip(predict(set), set.labels, set.origins)) {
    if (label == no_label) continue;
    if (prediction.label == label) {
      evaluation.add(prediction, label, nullptr);
      continue;
    }
    const std::string& name = set.names[origin.sequence];
    const Passage passage = {fmt::format("{}:{}", set.files[origin.file], origin.line),
                             name.empty() ? "" : fmt::format("{} {}", recipe_.rules.group, name)};
    evaluation.add(prediction, label, &passage);
  }
  return evaluation;
}

}  // namespace gatework
