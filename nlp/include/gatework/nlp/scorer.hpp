// What turns a Featurizer's inputs into logits: a network, or a classic learner.
#pragma once

#include "gatework/core/attribution.hpp"
#include "gatework/io/model_file.hpp"
#include "gatework/nlp/training_data.hpp"

namespace gatework {

struct Learning {
  std::vector<EpochReport> history;   // of a network
  std::vector<Standing> leaderboard;  // of a learner that had to be chosen
};

// Threads may share a const one. Each scores or trains with a `replica`.
class Scorer {
 public:
  // Of the recipe's kind, for `initialise` or `read` to fill. The Backend must outlive it.
  static std::unique_ptr<Scorer> create(const ModelDescription& model, Backend& backend);
  virtual ~Scorer() = default;

  // It shares the weights until it is trained.
  [[nodiscard]] virtual std::unique_ptr<Scorer> replica(Backend& backend) const = 0;
  [[nodiscard]] virtual const Calibration& calibration() const = 0;
  // Of the numbers that were learnt.
  [[nodiscard]] virtual Index parameters() const = 0;
  // For those that look inside one. Null for a learner.
  [[nodiscard]] virtual const Network* network() const { return nullptr; }
  [[nodiscard]] virtual Network* network() { return nullptr; }
  virtual void write(SafetensorsWriter& writer) const = 0;

  virtual void read(const SafetensorsFile& file) = 0;
  // Gives it any starting weights.
  virtual void initialise(const TrainingData& /*data*/) {}
  virtual Learning train(const TrainingData& data, const TrainingOptions& options) = 0;
  // Not yet calibrated.
  virtual Votes votes(Dataset inputs) = 0;
  // Shares out a weighted sum of the first example's votes among its tokens.
  virtual Attribution attribute(Dataset inputs, std::span<const float> weights) = 0;
};

}  // namespace gatework
