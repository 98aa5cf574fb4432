// The losses for numbers, and their gradients, for an error e = output - target.
//
//   squared:    loss = e^2     slope = 2 e
//   absolute:   loss = |e|     slope = the sign of e, and 0 at 0
#pragma once

#include "gatework/kernels/maths/row.hpp"
#include "gatework/kernels/training_operations.hpp"

namespace gatework::maths {

template <class Row, class V = Row::Value>
GATEWORK_INLINE void regression_error_row(const RegressionError& job, Index row) {
  const Index width = job.output.columns;
  const V zero(0.0F);
  const float sum = sum_along<Row>(width, [&](auto lanes) {
    const V e = lanes.load(job.output.row(row)) - lanes.load(job.targets.row(row));
    const V sign = select(e > zero, V(1.0F), select(e < zero, V(-1.0F), zero));
    const V weight = job.weights.data == nullptr ? V(1.0F) : lanes.load(job.weights.row(row));
    const V slope = weight * (job.is_absolute ? sign : e + e);
    lanes.store(job.d_output.row(row), slope * V(job.gradient_scale / width));
    return weight * e * (job.is_absolute ? sign : e);
  });
  job.scores.row(row)[0] = sum / width;
  job.scores.row(row)[1] = 0;
}

}  // namespace gatework::maths
