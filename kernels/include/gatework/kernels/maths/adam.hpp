// Adam's update (Kingma and Ba, 2015), for the `Lanes` of lstm_step.hpp.
//
//   mean   += (1 - beta1) * (gradient   - mean)
//   square += (1 - beta2) * (gradient^2 - square)
//   value  -= rate * mean / (sqrt(square) + epsilon)
#pragma once

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/operations.hpp"

namespace gatework::maths {

// Updates the job's `index`-th row, and clears its gradient for the next step.
template <class Lanes, class V = typename Lanes::Value>
GATEWORK_INLINE void adam_update(const AdamUpdate& job, Index index, Lanes lanes) {
  const AdamCoefficients& k = job.coefficients;
  const Index row = job.rows[index];
  V gradient = lanes.load(job.gradient.row(row));
  if (job.squared_norm != nullptr && *job.squared_norm > job.max_norm * job.max_norm) {
    gradient = gradient * V(job.max_norm / sqrtf(*job.squared_norm));
  }
  V mean = lanes.load(job.mean.row(row));
  V square = lanes.load(job.square.row(row));
  mean = multiply_add(V(k.mean_gain), gradient - mean, mean);
  square = multiply_add(V(k.square_gain), gradient * gradient - square, square);
  const V change = V(k.rate) * mean / (sqrt(square) + V(k.epsilon));
  lanes.store(job.values.row(row), lanes.load(job.values.row(row)) - change);
  lanes.store(job.mean.row(row), mean);
  lanes.store(job.square.row(row), square);
  lanes.store(job.gradient.row(row), V(0.0F));
}

}  // namespace gatework::maths
