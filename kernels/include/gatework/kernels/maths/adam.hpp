// Adam's update (Kingma and Ba, 2015), for the `Lanes` of recurrent_step.hpp.
//
//   mean   += (1 - beta1) * (gradient   - mean)
//   square += (1 - beta2) * (gradient^2 - square)
//   value  -= rate * mean / (sqrt(square) + epsilon) + decay * value
#pragma once

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/training_operations.hpp"

namespace gatework::maths {

// One step of a running average.
template <class V>
GATEWORK_INLINE V blend(V average, V value, float share) {
  return multiply_add(V(share), value - average, average);
}

// Updates the job's `index`-th row, and clears its gradient for the next step.
template <class Lanes, class V = Lanes::Value>
GATEWORK_INLINE void adam_update(const AdamUpdate& job, Index index, Lanes lanes) {
  const AdamCoefficients& k = job.coefficients;
  const Index row = job.rows[index];
  V gradient = lanes.load(job.gradient.row(row));
  if (job.squared_norm != nullptr && *job.squared_norm > job.max_norm * job.max_norm) {
    gradient = gradient * V(job.max_norm / sqrtf(*job.squared_norm));
  }
  const V mean = blend(lanes.load(job.mean.row(row)), gradient, k.mean_gain);
  const V square = blend(lanes.load(job.square.row(row)), gradient * gradient, k.square_gain);
  const V change = V(k.rate) * mean / (sqrt(square) + V(k.epsilon));
  const V value = lanes.load(job.values.row(row));
  lanes.store(job.values.row(row), value - multiply_add(V(k.decay), value, change));
  lanes.store(job.mean.row(row), mean);
  lanes.store(job.square.row(row), square);
  lanes.store(job.gradient.row(row), V(0.0F));
}

}  // namespace gatework::maths
