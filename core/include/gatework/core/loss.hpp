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

// A loss whose kernel scores each row. The scores stay on the device until they are many or wanted.
class RowLoss : public Loss {
 public:
  Score score() override;
  void reset() override;

 protected:
  explicit RowLoss(Backend& backend, Index voters = 1);

  [[nodiscard]] Backend& backend() const { return pending_.backend(); }
  [[nodiscard]] Index voters() const { return voters_; }
  // [voters*rows x 2] for a kernel to fill with each row's loss and accuracy.
  Matrix room_for_scores(Index rows);
  Matrix room_for_gradient(ConstMatrix output);
  // For rows whose scores are 0 and are not to count.
  void leave_out(Index rows) { totals_.examples -= voters_ * rows; }

 private:
  void collect();

  Index voters_;
  Tensor d_output_;
  Tensor pending_;  // scores that the totals do not have yet
  Index pending_rows_ = 0;
  std::vector<float> host_scores_;
  Score totals_;  // as sums
};

// A loss for numbers. It has no accuracy.
class RegressionLoss : public RowLoss {
 protected:
  RegressionLoss(Backend& backend, bool is_absolute)
      : RowLoss(backend), is_absolute_(is_absolute) {}

 private:
  ConstMatrix add_part(ConstMatrix output, const Batch& batch, Index whole) override;

  bool is_absolute_;
};

// The mean over every output of (output - target)^2.
class SquaredErrorLoss final : public RegressionLoss {
 public:
  explicit SquaredErrorLoss(Backend& backend) : RegressionLoss(backend, false) {}
};

// The mean over every output of |output - target|, which a few wild targets sway less.
class AbsoluteErrorLoss final : public RegressionLoss {
 public:
  explicit AbsoluteErrorLoss(Backend& backend) : RegressionLoss(backend, true) {}
};

// Binary if a row has one logit, and otherwise softmax.
class CrossEntropyLoss final : public RowLoss {
 public:
  // An example's loss is multiplied by its class's weight, if there are any. The logits of several
  // voters lie side by side; each gets the gradient of its own loss, and the score is their mean.
  explicit CrossEntropyLoss(Backend& backend, std::span<const float> class_weights = {},
                            Index voters = 1);

  // With one label for each example, it scores the voters' weighted sum.
  Validation validate(const HeldOut& held_out) override;

 private:
  ConstMatrix add_part(ConstMatrix logits, const Batch& batch, Index whole) override;

  std::vector<float> host_class_weights_;
  Tensor class_weights_;
};

// For callers that name no loss: squared error if the examples have targets, or else cross-entropy.
std::unique_ptr<Loss> default_loss(const Network& network, Dataset examples,
                                   std::span<const float> class_weights = {});

}  // namespace gatework
