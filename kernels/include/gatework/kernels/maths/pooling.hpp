// The mean or the maximum over a sequence's positions, for the `Lanes` of recurrent_step.hpp.
#pragma once

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/row_operations.hpp"

namespace gatework::maths {

GATEWORK_INLINE Range positions_of(const Pooling& job, Index sequence) {
  return {job.offsets[sequence], job.offsets[sequence + 1]};
}

// The sum or the larger of two values.
template <class V>
GATEWORK_INLINE V combine(Summary summary, V earlier, V later) {
  return summary == Summary::mean ? earlier + later : select(later > earlier, later, earlier);
}

// The sum or the maximum over some positions, of which there is at least one.
template <class Lanes, class V = Lanes::Value>
GATEWORK_INLINE V reduce(const Pooling& job, Range positions, Lanes lanes) {
  V result = lanes.load(job.x.row(positions.begin));
  for (Index position = positions.begin + 1; position < positions.end; ++position) {
    result = combine(job.summary, result, lanes.load(job.x.row(position)));
  }
  return result;
}

// A mean divides by the sequence's length, both forward and backward.
template <class V>
GATEWORK_INLINE V scale_for_length(const Pooling& job, Index length, V value) {
  return job.summary == Summary::mean ? value / V(static_cast<float>(length)) : value;
}

template <class Lanes, class V = Lanes::Value>
GATEWORK_INLINE V pool(const Pooling& job, Index sequence, Lanes lanes) {
  const Range positions = positions_of(job, sequence);
  if (positions.size() == 0) return V(0.0F);
  return scale_for_length(job, positions.size(), reduce(job, positions, lanes));
}

// A sum gives its gradient to every position. A maximum gives all of it to the first that has it.
template <class Lanes, class V = Lanes::Value>
GATEWORK_INLINE void reduce_back(const Pooling& job, Range positions, Lanes lanes, V y, V dy,
                                 Matrix dx) {
  for (Index position = positions.begin; position < positions.end; ++position) {
    if (job.summary == Summary::mean) {
      lanes.store(dx.row(position), dy);
    } else {
      const V taken = select(lanes.load(job.x.row(position)) == y, dy, V(0.0F));
      lanes.store(dx.row(position), taken);
      dy = dy - taken;
    }
  }
}

template <class Lanes, class V = Lanes::Value>
GATEWORK_INLINE void pool_back(const Pooling& job, Index sequence, Lanes lanes, V y, V dy,
                               Matrix dx) {
  const Range positions = positions_of(job, sequence);
  if (positions.size() == 0) return;
  reduce_back(job, positions, lanes, y, scale_for_length(job, positions.size(), dy), dx);
}

}  // namespace gatework::maths
