// The mean or the maximum over a sequence's positions, for the `Lanes` of lstm_step.hpp.
#pragma once

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/operations.hpp"

namespace gatework::maths {

GATEWORK_INLINE Range positions_of(const Pooling& job, Index sequence) {
  return {job.offsets[sequence], job.offsets[sequence + 1]};
}

template <class Lanes, class V = typename Lanes::Value>
GATEWORK_INLINE V pool(const Pooling& job, Index sequence, Lanes lanes) {
  const Range positions = positions_of(job, sequence);
  if (positions.size() == 0) return V(0.0F);
  V result = lanes.load(job.x.row(positions.begin));
  for (Index position = positions.begin + 1; position < positions.end; ++position) {
    const V x = lanes.load(job.x.row(position));
    result = job.summary == Summary::mean ? result + x : select(x > result, x, result);
  }
  return job.summary == Summary::mean ? result / V(static_cast<float>(positions.size())) : result;
}

// A mean shares its gradient equally. A maximum gives all of it to the first position that has it.
template <class Lanes, class V = typename Lanes::Value>
GATEWORK_INLINE void pool_back(const Pooling& job, Index sequence, Lanes lanes, V y, V dy,
                               Matrix dx) {
  const Range positions = positions_of(job, sequence);
  for (Index position = positions.begin; position < positions.end; ++position) {
    if (job.summary == Summary::mean) {
      lanes.store(dx.row(position), dy / V(static_cast<float>(positions.size())));
    } else {
      const V taken = select(lanes.load(job.x.row(position)) == y, dy, V(0.0F));
      lanes.store(dx.row(position), taken);
      dy = dy - taken;
    }
  }
}

}  // namespace gatework::maths
