// From logits to probabilities, loss and gradient, without overflow at any size of logit.
//
//   p_k = exp(z_k) / sum_j exp(z_j)      loss = -log p_label      dz_k = p_k - [k = label]
//
// A single logit z stands for the pair (0, z). Then p_1 = sigmoid(z), and the same formulas give
// binary cross-entropy.
#pragma once

#include <cmath>

#include "gatework/kernels/training_operations.hpp"

namespace gatework::maths {

class Softmax {
 public:
  GATEWORK_INLINE Softmax(const float* logits, Index count)
      : logits_(logits), implied_(count == 1 ? 1 : 0), classes_(count + implied_) {
    for (Index k = 1; k < classes_; ++k) {
      if (logit(k) > logit(likeliest_)) likeliest_ = k;
    }
    // The largest term is exactly 1. Summing the others apart keeps a tiny loss accurate.
    for (Index k = 0; k < classes_; ++k) {
      if (k != likeliest_) others_ += expf(shifted(k));
    }
  }

  [[nodiscard]] GATEWORK_INLINE Index classes() const { return classes_; }
  [[nodiscard]] GATEWORK_INLINE Index likeliest() const { return likeliest_; }
  [[nodiscard]] GATEWORK_INLINE float probability(Index k) const {
    return expf(shifted(k)) / (1 + others_);
  }
  [[nodiscard]] GATEWORK_INLINE float loss(Index label) const {
    return log1pf(others_) - shifted(label);
  }
  // d loss / d logits[column]
  [[nodiscard]] GATEWORK_INLINE float slope(Index column, Index label) const {
    const Index k = column + implied_;
    if (k != label) return probability(k);
    return k == likeliest_ ? -others_ / (1 + others_) : probability(k) - 1;
  }

 private:
  [[nodiscard]] GATEWORK_INLINE float logit(Index k) const {
    return k < implied_ ? 0.0F : logits_[k - implied_];
  }
  [[nodiscard]] GATEWORK_INLINE float shifted(Index k) const {
    return logit(k) - logit(likeliest_);
  }

  const float* logits_;
  Index implied_;
  Index classes_;
  Index likeliest_ = 0;
  float others_ = 0;
};

GATEWORK_INLINE void cross_entropy_row(const CrossEntropy& job, Index row) {
  const Index columns = job.logits.columns / job.voters;
  const Index label = job.labels[row];
  const float weight = job.class_weights == nullptr ? 1.0F : job.class_weights[label];
  for (Index voter = 0; voter < job.voters; ++voter) {
    const Softmax softmax(job.logits.row(row) + voter * columns, columns);
    float* scores = job.scores.row(voter * job.logits.rows + row);
    scores[0] = weight * softmax.loss(label);
    scores[1] = softmax.likeliest() == label ? 1.0F : 0.0F;
    float* d_logits = job.d_logits.row(row) + voter * columns;
    for (Index column = 0; column < columns; ++column) {
      d_logits[column] = job.gradient_scale * weight * softmax.slope(column, label);
    }
  }
}

}  // namespace gatework::maths
