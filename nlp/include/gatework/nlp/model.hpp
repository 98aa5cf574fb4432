// One recipe's way from texts to logits. A Classifier has one, or several that it blends.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gatework/nlp/training_data.hpp"

namespace gatework {

struct TrainingOptions {
  TrainingObserver observer;
  Checkpointing checkpointing;
  Ranks* ranks = nullptr;
};

struct Learning {
  std::vector<EpochReport> history;   // of a network
  std::vector<Standing> leaderboard;  // of a learner that had to be chosen
};

struct LoadOptions {
  std::string encoder;  // where the model's encoder is now, if it has moved
  TaskProgress on_progress;
};

// Bytes of one of an example's texts.
struct Span {
  std::size_t column = 0;
  Range bytes;
};

// One example as a model reads it.
struct Reading {
  Corpus corpus;
  EncodedRows rows;
  // For each of the corpus's columns:
  std::vector<std::vector<Span>> spans;  // of its tokens
  std::vector<Encoder::Trace> traces;
};

// One thread may use it at a time. The Backend must outlive it.
class Model {
 public:
  // With its starting weights, if it is a network.
  static Model create(const TrainingData& data, Backend& backend);
  static Model read(const SafetensorsFile& file, Backend& backend, const LoadOptions& options);
  [[nodiscard]] SafetensorsWriter contents() const;
  // As Classifier::sibling.
  [[nodiscard]] Model sibling(Backend& backend) const;

  Learning train(const TrainingData& data, const TrainingOptions& options);

  // Examples wait, as tokens, until they are taken together.
  void add(const Example& example);
  [[nodiscard]] bool has_full_batch() const;
  EncodedRows take();
  // After a failure, some may be left.
  void drop_waiting() { waiting_ = Corpus(); }
  // Calibrated, with one logit for two classes.
  Votes logits(const EncodedRows& rows);

  // The texts are as they were given. Throws if the model has an [encoder].
  Reading read_closely(const Example& example, std::span<const std::string_view> given);
  // What each value of the network's output counts for in the log-odds of one class against
  // another.
  [[nodiscard]] std::vector<float> contrast(Index label, Index rival) const;
  // Each token's share of those log-odds, by column. `baseline` is what they are without any.
  std::vector<std::vector<float>> attribute(const Reading& reading, Index label, Index rival,
                                            double& baseline);

  [[nodiscard]] const ModelDescription& description() const { return *description_; }
  // The description's, with the learner that was chosen in the place of `best`.
  [[nodiscard]] Recipe recipe() const;
  [[nodiscard]] Backend& backend() const { return *backend_; }
  // That of its layers and its encoder, on this Backend. A classic learner alone has fp32.
  [[nodiscard]] Precision precision() const;
  // One of these is null.
  [[nodiscard]] Network* network() const { return network_.get(); }
  [[nodiscard]] const Learner* learner() const { return learner_.get(); }
  [[nodiscard]] std::vector<float> vote_weights() const;
  // Of the numbers that were learnt.
  [[nodiscard]] Index parameters() const;

 private:
  Model(std::shared_ptr<const ModelDescription> description, Backend& backend);

  [[nodiscard]] Task task() const;
  void forget_spellings();
  void require_trained() const;

  std::shared_ptr<const ModelDescription> description_;
  Backend* backend_;
  std::unique_ptr<Tokenizer> tokenizer_;
  std::unique_ptr<Encoder> encoder_;
  Corpus waiting_;
  std::unique_ptr<Network> network_;
  std::shared_ptr<const Learner> learner_;
  LearnerKind learner_kind_ = LearnerKind::best;
  float learner_weight_ = 1;
};

}  // namespace gatework
