// How far a network's output is from its labels or targets, and the gradient of that.
#pragma once

#include <vector>

#include "gatework/core/batch.hpp"
#include "gatework/core/tensor.hpp"

namespace gatework {

// Means over `examples`, which with answers for each step are positions.
struct Score {
  Index examples = 0;
  double loss = 0;
  double accuracy = 0;
};

// The number of classes that this many logits tell apart, and the reverse.
constexpr Index classes_of(Index logits) { return logits == 1 ? 2 : logits; }
constexpr Index logits_for(Index classes) { return classes == 2 ? 1 : classes; }

// Throws unless each example has a label among the classes, and all or none of those have a weight.
void check_labels(std::span<const std::int32_t> labels, Index examples, Index classes,
                  Index class_weights);

class Loss {
 public:
  virtual ~Loss() = default;

  // Adds a batch to the score, and returns the gradient of its mean loss at the output. If it is
  // only a part of a step's batch, `whole` is the number of rows in that.
  ConstMatrix add(ConstMatrix output, const Batch& batch, Index whole = 0);
  // Over all batches since the last `reset`. This waits for the device, which `add` seldom does.
  virtual Score score() = 0;
  virtual void reset() = 0;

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

 private:
  ConstMatrix add_part(ConstMatrix logits, const Batch& batch, Index whole) override;
  void collect();

  Backend& backend_;
  Index voters_;
  Tensor class_weights_;
  Tensor d_logits_;
  Tensor pending_;  // rows of CrossEntropy::scores that the totals do not have yet
  Index pending_rows_ = 0;
  std::vector<float> host_scores_;
  Score totals_;  // as sums
};

}  // namespace gatework
