// Trained models, and their file. These are values whose large parts are shared and never change,
// so a copy is cheap and any thread may read one. A Classifier adds one thread's working memory.
#pragma once

#include "gatework/io/evaluation.hpp"
#include "gatework/nlp/scorer.hpp"

namespace gatework {

// One recipe's Featurizer and Scorer.
struct Model : ModelDescription {
  std::shared_ptr<const Scorer> scorer;

  // With its starting weights, if it is a network. The Backend must outlive it.
  static Model create(const TrainingData& data, Backend& backend);

  // That of its layers and its encoder. A classic learner alone has fp32.
  [[nodiscard]] Precision precision() const;
};

// What a model file holds: one Model, or a blend of several. docs/model-file.md has the format.
struct Ensemble {
  std::vector<Model> models;
  Calibration blend;
  std::optional<Scorecard> scorecard;
  std::string fingerprint;  // a hash of all the data and settings that it was trained with

  // The Backend must outlive it.
  static Ensemble load(const std::string& path, Backend& backend, const LoadOptions& options = {});
  [[nodiscard]] SafetensorsWriter contents() const;
};

}  // namespace gatework
