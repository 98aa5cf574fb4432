// A text classifier: text rules, a dictionary and a network, which are saved as one file.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gatework/nlp/evaluation.hpp"
#include "gatework/nlp/training_data.hpp"

namespace gatework {

// One thread may use it at a time. The Backend must outlive it.
class Classifier {
 public:
  // With its starting weights, ready for `train`.
  static Classifier create(const TrainingData& data, Backend& backend);
  static Classifier load(const std::string& path, Backend& backend);
  // Throws if `save` would: the path cannot be written, or holds something that is not a model.
  static void check_destination(const std::string& path);
  // A failure leaves what was at `path` as it was.
  void save(const std::string& path) const;

  std::vector<EpochReport> train(const TrainingData& data, const TrainingObserver& observer = {},
                                 const Checkpointing& checkpointing = {});
  // For long runs: holds disk space for the model from the start, and keeps a checkpoint beside
  // `path` until the model is saved there. `resume` goes on from that.
  std::vector<EpochReport> train_and_save(const TrainingData& data, const std::string& path,
                                          bool resume, const TrainingObserver& observer = {});
  static std::string checkpoint_of(const std::string& path) { return path + ".checkpoint"; }

  // `texts` is one for each of the model's columns, such as a title and a body; or the body alone.
  Prediction predict(std::span<const std::string_view> texts);
  // Calls `use` for each row of the sources in order. Memory does not grow with their size.
  ReadReport predict(const std::vector<std::string>& sources, const ReadOptions& options,
                     const std::function<void(const Prediction&)>& use);
  Evaluation evaluate(const std::vector<std::string>& sources, const ReadOptions& options);
  Evaluation evaluate(const EncodedRows& rows);

  [[nodiscard]] const ModelDescription& description() const { return *description_; }
  [[nodiscard]] const std::vector<std::string>& classes() const {
    return description_->schema.classes;
  }
  [[nodiscard]] const Network& network() const { return *network_; }

 private:
  // What has been worked out about the spellings met so far.
  struct Reading {
    explicit Reading(const ModelDescription& model)
        : tokenizer(model.recipe.reading_rules()), encoder(model.recipe, model.dictionary) {}

    Tokenizer tokenizer;
    Encoder encoder;
  };

  Classifier(ModelDescription description, Backend& backend);

  [[nodiscard]] Index file_size() const;
  // Of a corpus that `reading_` has read.
  EncodedRows encode(const Corpus& corpus);
  std::vector<Prediction> predict(const EncodedRows& rows);
  void add_outcomes(const EncodedRows& rows, Evaluation& evaluation);
  ReadReport stream(const std::vector<std::string>& sources, ReadOptions options,
                    ReadPurpose purpose, const std::function<void(const EncodedRows&)>& use);

  std::unique_ptr<const ModelDescription> description_;
  std::unique_ptr<Reading> reading_;
  std::unique_ptr<Network> network_;
};

}  // namespace gatework
