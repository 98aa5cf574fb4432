// Cross-entropy on a network's logits: binary if there is one for each sequence, else softmax.
#pragma once

#include <vector>

#include "gatework/core/batch.hpp"
#include "gatework/core/tensor.hpp"

namespace gatework {

// Means over `examples`.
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

class CrossEntropyLoss {
 public:
  // An example's loss is multiplied by its class's weight, if there are any. The logits of several
  // voters lie side by side; each gets the gradient of its own loss, and the score is their mean.
  explicit CrossEntropyLoss(Backend& backend, std::span<const float> class_weights = {},
                            Index voters = 1);

  // Adds a batch to the score, and returns the gradient of its mean loss at the logits. If it is
  // only a part of a step's batch, `whole` is the size of that.
  ConstMatrix add(ConstMatrix logits, const Batch& batch, Index whole = 0);
  // Over all batches since the last `reset`. This waits for the device, which `add` seldom does.
  Score score();
  void reset();

 private:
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
