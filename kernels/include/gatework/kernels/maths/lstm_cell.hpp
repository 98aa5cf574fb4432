// The LSTM cell, forward and backward. Every schedule on every device computes it here.
//
//   (a_i, a_f, a_g, a_o) = x W + b + h_prev U
//
//   i = sigmoid(a_i)    how much to write        c = f * c_prev + i * g
//   f = sigmoid(a_f)    how much to keep         h = o * tanh(c)
//   g = tanh(a_g)       what to write
//   o = sigmoid(a_o)    how much to show
#pragma once

#include "gatework/kernels/maths/cell.hpp"

namespace gatework::maths {

struct LstmCell {
  static constexpr int gates = 4;
  static constexpr bool carries = true;
  static constexpr bool has_reset = false;

  template <Fit fit, class V>
  GATEWORK_INLINE static Gates<V, 4> open(const Gates<V, 4>& from_x, const Gates<V, 4>& from_h) {
    const auto [a_i, a_f, a_g, a_o] = from_x + from_h;
    return {sigmoid<fit>(a_i), sigmoid<fit>(a_f), maths::tanh<fit>(a_g), sigmoid<fit>(a_o)};
  }

  template <class V>
  GATEWORK_INLINE static CellState<V> forward(const Gates<V, 4>& gate, V c_prev) {
    const auto& [i, f, g, o] = gate;
    const V c = multiply_add(f, c_prev, i * g);
    return {.h = o * maths::tanh(c), .c = c};
  }

  // One step back through the cell. The loss depends on h through this step's output and the next
  // step's gates, which together give `dh`; and on c through h and through the next step's c:
  //
  //   dc = dc_next + dh * o * tanh'(c)
  //
  //   da_i = dc * g      * sigmoid'(a_i)        da_g = dc * i       * tanh'(a_g)
  //   da_f = dc * c_prev * sigmoid'(a_f)        da_o = dh * tanh(c) * sigmoid'(a_o)
  //
  //   dc_prev = dc * f
  //
  // The last line is why an LSTM remembers: while f is near 1, dc travels back undiminished.
  template <class V>
  GATEWORK_INLINE static CellGradient<V, 4> backward(const Gates<V, 4>& gate, V c_prev, V dh,
                                                     V dc_next) {
    const auto& [i, f, g, o] = gate;
    const V tanh_c = maths::tanh(forward(gate, c_prev).c);
    const V dc = multiply_add(dh * o, tanh_slope(tanh_c), dc_next);
    const V da_i = dc * g * sigmoid_slope(i);
    const V da_f = dc * c_prev * sigmoid_slope(f);
    const V da_g = dc * i * tanh_slope(g);
    const V da_o = dh * tanh_c * sigmoid_slope(o);
    return {.a = {da_i, da_f, da_g, da_o}, .c_prev = dc * f};
  }
};

}  // namespace gatework::maths
