// How far a network's output is from its labels or targets, and the gradient of that.
#pragma once

#include <functional>
#include <vector>

#include "gatework/core/network.hpp"

namespace gatework {

// Examples that a network is scored on, and does not learn from.
struct HeldOut {
  Network& network;
  Dataset examples;
  std::function<std::vector<float>()> predict;  // gives the network's output for all of them
  bool calibrate = false;                       // the network's calibration may be fitted to them
};

struct Validation {
  Score score;
  Calibration calibration;  // by which the network has that score
};

// A loss of one's own needs `add_part`, `score` and `reset`.
class Loss {
 public:
  virtual ~Loss() = default;

  // Adds a batch to the score, and returns the gradient of its mean loss at the output. If it is
  // only a part of a step's batch, `whole` is the number of rows in that.
  ConstMatrix add(ConstMatrix output, const Batch& batch, Index whole = 0);
  // Over all batches since the last `reset`. This waits for the device, which `add` seldom does.
  virtual Score score() = 0;
  virtual void reset() = 0;
  // By default, it adds every batch to a fresh score.
  virtual Validation validate(const HeldOut& held_out);

 private:
  virtual ConstMatrix add_part(ConstMatrix output, const Batch& batch, Index whole) = 0;
};

// The mean over every output of (output - target)^2. It has no accuracy.
class SquaredErrorLoss final : public Loss {
 public:
  explicit SquaredErrorLoss(Backend& backend);

  Score score() override;
  void reset() override;

 private:
  ConstMatrix add_part(ConstMatrix output, const Batch& batch, Index whole) override;

  Backend& backend_;
  Tensor errors_;
  Tensor d_output_;
  Tensor pending_;  // the sum of squares that the totals do not have yet
  Index pending_batches_ = 0;
  Score totals_;  // as sums
};

// Binary if a row has one logit, and otherwise softmax.
class CrossEntropyLoss final : public Loss {
 public:
  // An example's loss is multiplied by its class's weight, if there are any. The logits of several
  // voters lie side by side; each gets the gradient of its own loss, and the score is their mean.
  explicit CrossEntropyLoss(Backend& backend, std::span<const float> class_weights = {},
                            Index voters = 1);

  Score score() override;
  void reset() override;
  // With one label for each example, it scores the voters' weighted sum.
  Validation validate(const HeldOut& held_out) override;

 private:
  ConstMatrix add_part(ConstMatrix logits, const Batch& batch, Index whole) override;
  void collect();

  Backend& backend_;
  Index voters_;
  std::vector<float> host_class_weights_;
  Tensor class_weights_;
  Tensor d_logits_;
  Tensor pending_;  // rows of CrossEntropy::scores that the totals do not have yet
  Index pending_rows_ = 0;
  std::vector<float> host_scores_;
  Score totals_;  // as sums
};

// For callers that name no loss: squared error if the examples have targets, or else cross-entropy.
std::unique_ptr<Loss> default_loss(const Network& network, Dataset examples,
                                   std::span<const float> class_weights = {});

}  // namespace gatework
