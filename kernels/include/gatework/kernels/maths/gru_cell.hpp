// The gated recurrent unit, forward and backward, in PyTorch's form.
//
//   (x_r, x_z, x_n) = x W + b          (h_r, h_z, s) = h_prev U + (0, 0, b_s)
//
//   r = sigmoid(x_r + h_r)    how much of the past to consult
//   z = sigmoid(x_z + h_z)    how much to keep                    h = z * h_prev + (1 - z) * n
//   n = tanh(x_n + r * s)     what to write
//
// It has no cell state of its own. What it carries past U, as c, is h itself.
#pragma once

#include "gatework/kernels/maths/cell.hpp"

namespace gatework::maths {

struct GruCell {
  static constexpr int gates = 3;
  static constexpr bool carries = true;
  static constexpr bool has_reset = true;

  template <Fit fit, class V>
  GATEWORK_INLINE static Gates<V, 4> open(const Gates<V, 3>& from_x, const Gates<V, 3>& from_h) {
    const auto& [x_r, x_z, x_n] = from_x;
    const auto& [h_r, h_z, s] = from_h;
    const V r = sigmoid<fit>(x_r + h_r);
    return {r, sigmoid<fit>(x_z + h_z), maths::tanh<fit>(multiply_add(r, s, x_n)), s};
  }

  template <class V>
  GATEWORK_INLINE static CellState<V> forward(const Gates<V, 4>& recorded, V h_prev) {
    const auto& [r, z, n, s] = recorded;
    const V h = multiply_add(z, h_prev - n, n);
    return {.h = h, .c = h};
  }

  // One step back through the cell. The loss depends on h through this step's output and the next
  // step's gates, which together give `dh_used`; and through the share that the next step keeps:
  //
  //   dh = dh_used + dh_kept
  //
  //   da_n = dh * (1 - z)      * tanh'(a_n)           da_r = da_n * s * sigmoid'(a_r)
  //   da_z = dh * (h_prev - n) * sigmoid'(a_z)        ds   = da_n * r
  //
  //   dh_kept_prev = dh * z
  //
  // So z does for a GRU what the forget gate does for an LSTM.
  template <class V>
  GATEWORK_INLINE static CellGradient<V, 4> backward(const Gates<V, 4>& recorded, V h_prev,
                                                     V dh_used, V dh_kept) {
    const auto& [r, z, n, s] = recorded;
    const V dh = dh_used + dh_kept;
    const V da_n = dh * (V(1.0F) - z) * tanh_slope(n);
    const V da_z = dh * (h_prev - n) * sigmoid_slope(z);
    const V da_r = da_n * s * sigmoid_slope(r);
    const V ds = da_n * r;
    return {.a = {da_r, da_z, da_n, ds}, .c_prev = dh * z};
  }
};

}  // namespace gatework::maths
