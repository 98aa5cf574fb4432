// Layer normalisation of one row, forward and backward.
//
//   n = (x - mean(x)) / deviation          deviation = sqrt(variance(x) + epsilon)
//   y = scale * n + shift
#pragma once

#include "gatework/kernels/maths/row.hpp"

namespace gatework::maths {

// Sets a row to value(lanes) less its mean, and returns 1 / deviation.
template <class Row, class Value, class V = Row::Value>
GATEWORK_INLINE float centre(float* row, Index width, float epsilon, Value value) {
  const float mean = fill_and_sum<Row>(row, width, value, [](V s) { return s; }) / width;
  const auto centred = [=](auto lanes) { return lanes.load(row) - V(mean); };
  const float variance = fill_and_sum<Row>(row, width, centred, [](V s) { return s * s; }) / width;
  return 1 / sqrtf(variance + epsilon);
}

template <class Row, class V = Row::Value>
GATEWORK_INLINE void normalise_row(const Normalisation& job, Index row) {
  const Index width = job.y.columns;
  const float* x = job.x.row(row);
  const float* residual = job.residual.row(row);
  float* y = job.y.row(row);
  const V factor(centre<Row>(y, width, job.epsilon, [=](auto lanes) {
    return residual == nullptr ? lanes.load(x) : lanes.load(x) + lanes.load(residual);
  }));
  Row::each(width, [&](auto lanes) {
    lanes.store(y,
                multiply_add(lanes.load(y) * factor, lanes.load(job.scale), lanes.load(job.shift)));
  });
}

// Each x reaches the loss through its own n, and through the mean and the deviation of them all:
//
//   dn = dy * scale          dx = (dn - mean(dn) - n * mean(dn * n)) / deviation
//   d_scale = dy * n
template <class Row, class V = Row::Value>
GATEWORK_INLINE void normalise_row_back(const NormalisationBack& job, Index row) {
  const Index width = job.x.columns;
  const float* x = job.x.row(row);
  const float* dy = job.dy.row(row);
  float* dx = job.dx.row(row);  // until the end, it holds x less its mean
  const V factor(centre<Row>(dx, width, job.epsilon, [=](auto lanes) { return lanes.load(x); }));
  const auto n = [=](auto lanes) { return lanes.load(dx) * factor; };
  const auto dn = [&](auto lanes) { return lanes.load(dy) * lanes.load(job.scale); };
  const V mean_dn(sum_along<Row>(width, dn) / width);
  const V mean_dn_n(sum_along<Row>(width, [&](auto lanes) { return dn(lanes) * n(lanes); }) /
                    width);
  Row::each(width, [&](auto lanes) {
    lanes.store(job.d_scale.row(row), lanes.load(dy) * n(lanes));
    lanes.store(dx, (dn(lanes) - mean_dn - n(lanes) * mean_dn_n) * factor);
  });
}

}  // namespace gatework::maths
