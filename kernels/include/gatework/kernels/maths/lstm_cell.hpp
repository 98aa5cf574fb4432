// The LSTM cell, forward and backward. Every schedule on every device computes it here.
//
//   (a_i, a_f, a_g, a_o) = x W + b + h_prev U
//
//   i = sigmoid(a_i)    how much to write        c = f * c_prev + i * g
//   f = sigmoid(a_f)    how much to keep         h = o * tanh(c)
//   g = tanh(a_g)       what to write
//   o = sigmoid(a_o)    how much to show
#pragma once

#include "gatework/kernels/maths/activation.hpp"

namespace gatework::maths {

template <class V>
struct Gates {
  V i, f, g, o;
};

template <class V>
struct CellState {
  V h, c;
};

template <class V>
GATEWORK_INLINE Gates<V> operator+(const Gates<V>& left, const Gates<V>& right) {
  return {left.i + right.i, left.f + right.f, left.g + right.g, left.o + right.o};
}

template <Fit fit = Fit::close, class V>
GATEWORK_INLINE Gates<V> open_gates(const Gates<V>& a) {
  return {.i = sigmoid<fit>(a.i),
          .f = sigmoid<fit>(a.f),
          .g = maths::tanh<fit>(a.g),
          .o = sigmoid<fit>(a.o)};
}

template <class V>
GATEWORK_INLINE V cell_memory(const Gates<V>& gate, V c_prev) {
  return multiply_add(gate.f, c_prev, gate.i * gate.g);
}

template <class V>
GATEWORK_INLINE CellState<V> cell_forward(const Gates<V>& gate, V c_prev) {
  const V c = cell_memory(gate, c_prev);
  return {.h = gate.o * maths::tanh(c), .c = c};
}

template <class V>
struct CellGradient {
  Gates<V> a;  // with respect to the gates' inputs, before their activations
  V c_prev;
};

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
GATEWORK_INLINE CellGradient<V> cell_backward(const Gates<V>& gate, V c_prev, V dh, V dc_next) {
  const V tanh_c = maths::tanh(cell_memory(gate, c_prev));
  const V dc = multiply_add(dh * gate.o, tanh_slope(tanh_c), dc_next);
  return {.a = {.i = dc * gate.g * sigmoid_slope(gate.i),
                .f = dc * c_prev * sigmoid_slope(gate.f),
                .g = dc * gate.i * tanh_slope(gate.g),
                .o = dh * tanh_c * sigmoid_slope(gate.o)},
          .c_prev = dc * gate.f};
}

}  // namespace gatework::maths
