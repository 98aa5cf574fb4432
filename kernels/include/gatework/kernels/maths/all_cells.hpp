// From a `Cell`, which is chosen at run time, to the type that has its equations.
#pragma once

#include "gatework/kernels/maths/gru_cell.hpp"
#include "gatework/kernels/maths/lstm_cell.hpp"
#include "gatework/kernels/maths/rnn_cell.hpp"
#include "gatework/kernels/recurrence.hpp"

namespace gatework::maths {

// Returns work(an object of that type).
template <class Work>
[[gnu::always_inline]] inline auto with_cell(Cell cell, Work work) {
  if (cell == Cell::lstm) return work(LstmCell());
  if (cell == Cell::gru) return work(GruCell());
  return work(RnnCell());
}

// As in cell.hpp.
struct CellLayout {
  Index gates;
  bool carries;
  bool has_reset;
};

[[gnu::always_inline]] inline CellLayout layout_of(Cell cell) {
  return with_cell(cell,
                   [](auto any) { return CellLayout{any.gates, any.carries, any.has_reset}; });
}

}  // namespace gatework::maths
