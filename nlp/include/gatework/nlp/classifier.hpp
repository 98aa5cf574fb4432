// A text classifier: text rules, a vocabulary and a network, which are saved as one file.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gatework/core/metrics.hpp"
#include "gatework/nlp/training_data.hpp"

namespace gatework {

// Everything about a model except its weights.
struct ModelDescription {
  Recipe recipe;
  DataSchema schema;
  std::vector<std::int64_t> class_rows;  // how many training rows each class had
  Vocabulary vocabulary;
};

struct Prediction {
  std::vector<float> probabilities;  // for each class
  std::int32_t label = 0;            // the likeliest
  // The text has no word that the model knows, so `probabilities` are the classes' shares of the
  // training rows.
  bool uninformed = false;
  bool cut = false;  // at the recipe's token limit
};

struct Evaluation {
  ConfusionMatrix confusion;
  ReadReport report;
};

// One thread may use it at a time. The Backend must outlive it.
class Classifier {
 public:
  // With fresh random weights, ready for `train`.
  static Classifier create(const Recipe& recipe, const TrainingData& data, Backend& backend);
  static Classifier load(const std::string& path, Backend& backend);
  // Throws if `save` would: the path cannot be written, or holds something that is not a model.
  static void check_destination(const std::string& path);
  // A failure leaves what was at `path` as it was.
  void save(const std::string& path) const;

  std::vector<EpochReport> train(const TrainingData& data, const TrainingObserver& observer = {});

  // `texts` is one text, or one for each of the model's columns, such as a title and a body.
  Prediction predict(std::span<const std::string_view> texts);
  // Calls `use` for each row of the sources in order. Memory does not grow with their size.
  ReadReport predict(const std::vector<std::string>& sources, const ReadOptions& options,
                     const std::function<void(const Prediction&)>& use);
  Evaluation evaluate(const std::vector<std::string>& sources, const ReadOptions& options);
  ConfusionMatrix evaluate(const EncodedRows& rows);

  [[nodiscard]] const ModelDescription& description() const { return description_; }
  [[nodiscard]] const std::vector<std::string>& classes() const {
    return description_.schema.classes;
  }
  [[nodiscard]] const Network& network() const { return *network_; }

 private:
  Classifier(ModelDescription description, Backend& backend);

  // Appends a row, and returns whether it was cut.
  bool encode(std::span<const std::string_view> texts, std::int32_t label, EncodedRows& rows) const;
  std::vector<Prediction> predict(const EncodedRows& rows);
  // Calls use(prediction, the row's own label) for each row.
  ReadReport stream(const std::vector<std::string>& sources, ReadOptions options,
                    ReadPurpose purpose,
                    const std::function<void(const Prediction&, std::int32_t)>& use);

  ModelDescription description_;
  Tokenizer tokenizer_;
  std::unique_ptr<Network> network_;
};

}  // namespace gatework
