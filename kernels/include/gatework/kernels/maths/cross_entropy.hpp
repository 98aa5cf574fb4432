// From logits to probabilities, loss and gradient, without overflow at any size of logit.
//
//   p_k = exp(z_k) / sum_j exp(z_j)      loss = -log p_label      dz_k = p_k - [k = label]
//
// A single logit z stands for the pair (0, z). Then p_1 = sigmoid(z), and the same formulas give
// binary cross-entropy.
#pragma once

#include <cmath>

#include "gatework/kernels/maths/row.hpp"
#include "gatework/kernels/training_operations.hpp"

namespace gatework::maths {

using std::exp;

class Softmax {
 public:
  GATEWORK_INLINE Softmax(const float* logits, Index count) : Softmax(logits, count, Unsummed()) {
    for (Index k = 0; k < classes_; ++k) {
      if (k != likeliest_) others_ += expf(shifted(k));
    }
  }
  // The same, a Row's lanes at a time. It leaves each column's exp(z_k - max z) in `terms`, but 0
  // for the likeliest.
  template <class Row, class V = Row::Value>
  GATEWORK_INLINE static Softmax along(const float* logits, Index count, float* terms) {
    Softmax softmax(logits, count, Unsummed());
    const V largest(softmax.logit(softmax.likeliest_));
    Row::each(count, [&](auto lanes) { lanes.store(terms, exp(lanes.load(logits) - largest)); });
    if (softmax.likeliest_ >= softmax.implied_) {
      terms[softmax.likeliest_ - softmax.implied_] = 0;
      if (softmax.implied_ == 1) softmax.others_ = expf(softmax.shifted(0));
    }
    softmax.others_ += sum_along<Row>(count, [&](auto lanes) { return lanes.load(terms); });
    return softmax;
  }

  [[nodiscard]] GATEWORK_INLINE Index classes() const { return classes_; }
  [[nodiscard]] GATEWORK_INLINE Index likeliest() const { return likeliest_; }
  [[nodiscard]] GATEWORK_INLINE float sum_of_terms() const { return 1 + others_; }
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
  struct Unsummed {};

  GATEWORK_INLINE Softmax(const float* logits, Index count, Unsummed /*tag*/)
      : logits_(logits), implied_(count == 1 ? 1 : 0), classes_(count + implied_) {
    float largest = logit(0);
    for (Index k = 1; k < classes_; ++k) {
      if (logit(k) > largest) largest = logit(likeliest_ = k);
    }
  }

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
  // The largest term is exactly 1. Summing the others apart keeps a tiny loss accurate.
  float others_ = 0;
};

template <class Row, class V = Row::Value>
GATEWORK_INLINE void cross_entropy_row(const CrossEntropy& job, Index row) {
  const Index columns = job.logits.columns / job.voters;
  const bool has_label = job.labels[row] >= 0;
  const Index label = has_label ? job.labels[row] : 0;
  const float class_weight = job.class_weights == nullptr ? 1.0F : job.class_weights[label];
  const float weight = has_label ? class_weight : 0.0F;
  for (Index voter = 0; voter < job.voters; ++voter) {
    float* d_logits = job.d_logits.row(row) + voter * columns;
    const Softmax softmax =
        Softmax::along<Row>(job.logits.row(row) + voter * columns, columns, d_logits);
    float* scores = job.scores.row(voter * job.logits.rows + row);
    scores[0] = weight * softmax.loss(label);
    scores[1] = has_label && softmax.likeliest() == label ? 1.0F : 0.0F;

    // A column's slope is its probability, but two of them need more than their terms.
    const float scale = job.gradient_scale * weight;
    const V factor(scale / softmax.sum_of_terms());
    Row::each(columns, [&](auto lanes) { lanes.store(d_logits, lanes.load(d_logits) * factor); });
    const Index special[] = {softmax.likeliest(), label};
    for (const Index k : special) {
      const Index column = k - (softmax.classes() - columns);
      if (column >= 0) d_logits[column] = scale * softmax.slope(column, label);
    }
  }
}

}  // namespace gatework::maths
