// The plain recurrent cell of Elman's network, forward and backward.
//
//   a = x W + b + h_prev U          h = tanh(a)
#pragma once

#include "gatework/kernels/maths/cell.hpp"

namespace gatework::maths {

struct RnnCell {
  static constexpr int gates = 1;
  static constexpr bool carries = false;
  static constexpr bool has_reset = false;

  template <Fit fit, class V>
  GATEWORK_INLINE static Gates<V, 1> open(const Gates<V, 1>& from_x, const Gates<V, 1>& from_h) {
    const auto [a] = from_x + from_h;
    return {maths::tanh<fit>(a)};
  }

  template <class V>
  GATEWORK_INLINE static CellState<V> forward(const Gates<V, 1>& recorded, V /*c_prev*/) {
    const auto& [h] = recorded;
    return {.h = h, .c = V(0.0F)};
  }

  //   da = dh * tanh'(a)
  //
  // The only way back to the step before is through this slope and U. That is why its gradients
  // vanish or explode, and what the other two cells were made to mend.
  template <class V>
  GATEWORK_INLINE static CellGradient<V, 1> backward(const Gates<V, 1>& recorded, V /*c_prev*/,
                                                     V dh, V /*dc_next*/) {
    const auto& [h] = recorded;
    return {.a = {dh * tanh_slope(h)}, .c_prev = V(0.0F)};
  }
};

}  // namespace gatework::maths
