// What a recurrent cell is. The loops over time, on every schedule and device, are written once for
// any type with these members. lstm_cell.hpp, gru_cell.hpp and rnn_cell.hpp each have one.
//
//   gates       x W + b and h_prev U each have this many columns for a hidden unit
//   carries     whether a value c goes from a unit's step to its next, beside h and past U
//   has_reset   whether a gate scales the last part of h_prev U, which then has a bias of its own
//
//   open(x W + b, h_prev U)                 the values that the tape records
//   forward(recorded, c_prev)               h and c
//   backward(recorded, c_prev, dh, dc)      the gradients that take those values' places, and
//   dc_prev
#pragma once

#include <array>

#include "gatework/kernels/maths/activation.hpp"

namespace gatework::maths {

template <class V, std::size_t Count>
using Gates = std::array<V, Count>;

// The open gates, and after them any input of a reset gate.
template <class Cell, class V>
using Recorded = Gates<V, Cell::gates + (Cell::has_reset ? 1 : 0)>;

template <class V>
struct CellState {
  V h, c;
};

template <class V, std::size_t Count>
struct CellGradient {
  Gates<V, Count> a;  // with respect to the gates' inputs, before their activations
  V c_prev;
};

template <class V, std::size_t Count>
GATEWORK_INLINE Gates<V, Count> operator+(Gates<V, Count> left, const Gates<V, Count>& right) {
  for (std::size_t gate = 0; gate < Count; ++gate) left[gate] = left[gate] + right[gate];
  return left;
}

}  // namespace gatework::maths
