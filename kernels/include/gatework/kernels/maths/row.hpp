// Sums along a row. A `Row` walks along one with the `Lanes` of recurrent_step.hpp:
//
//   using Value = ...;
//   static void each(Index width, Visit visit);  // calls visit(lanes)
//   static float sum(Value value);               // over its lanes
#pragma once

#include "gatework/kernels/maths/activation.hpp"

namespace gatework::maths {

// Sets a row to compute(lanes), and returns the sum of term(value) over it. The values are read
// back for that, which makes those of unused lanes zero.
template <class Row, class Compute, class Term>
GATEWORK_INLINE float fill_and_sum(float* row, Index width, Compute compute, Term term) {
  typename Row::Value sum(0.0F);
  Row::each(width, [&](auto lanes) {
    lanes.store(row, compute(lanes));
    sum = sum + term(lanes.load(row));
  });
  return Row::sum(sum);
}

// The sum of term(lanes), which must be zero in unused lanes.
template <class Row, class Term>
GATEWORK_INLINE float sum_along(Index width, Term term) {
  typename Row::Value sum(0.0F);
  Row::each(width, [&](auto lanes) { sum = sum + term(lanes); });
  return Row::sum(sum);
}

}  // namespace gatework::maths
