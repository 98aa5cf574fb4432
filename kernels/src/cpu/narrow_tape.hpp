// A tape of 16-bit numbers, which halves the memory that training writes and reads back. Open gates
// are fractions, which stay exact enough near 1. All else is bfloat16, which has a float's range.
#pragma once

#include "cpu/lanes.hpp"
#include "cpu/prefetches.hpp"
#include "gatework/kernels/maths/recurrent_step.hpp"

namespace gatework::GATEWORK_ISA {

// A narrow tape's matrix, as the numbers that it holds.
GATEWORK_INLINE MatrixView<Bfloat16> unpacked(Matrix words) {
  return {reinterpret_cast<Bfloat16*>(words.data), words.rows, 2 * words.columns, 2 * words.stride};
}

// One step's part of the tape.
class NarrowRows {
 public:
  NarrowRows() = default;
  GATEWORK_INLINE NarrowRows(const Recurrence& job, const Tape& tape, maths::Step step)
      : hidden_(job.hidden) {
    const Index position = maths::locate(job, step).position;
    da_ = maths::direction_part(unpacked(tape.gates), position, step.direction, 4 * hidden_);
    h_prev_ = maths::direction_part(unpacked(tape.h_prev), position, step.direction, hidden_);
    c_prev_ = maths::direction_part(unpacked(tape.c_prev), position, step.direction, hidden_);
  }

  template <class AnyLanes>
  GATEWORK_INLINE void record(AnyLanes units, const maths::Gates<Vector>& gate,
                              maths::CellState<Vector> previous) const {
    maths::store_gates(units, gates(), hidden_, gate);
    units.store(h_prev_, previous.h);
    units.store(c_prev_, previous.c);
  }

  [[nodiscard]] GATEWORK_INLINE maths::Recalled<Vector> recall(Lanes units,
                                                               const float* d_output) const {
    return {maths::load_gates(units, gates(), hidden_), units.load(c_prev_),
            d_output == nullptr ? Vector(0.0F) : units.load(d_output)};
  }

  GATEWORK_INLINE void replace_gates(Lanes units, const maths::Gates<Vector>& da) const {
    maths::store_gates(units, da_, hidden_, da);
  }

  GATEWORK_INLINE void prefetch(Range units, bool with_h, Prefetches& prefetches) const {
    prefetches.add_units(da_, 4, hidden_, units);
    prefetches.add_units(c_prev_, 1, hidden_, units);
    if (with_h) prefetches.add_units(h_prev_, 1, hidden_, units);
  }

 private:
  [[nodiscard]] GATEWORK_INLINE Fraction* gates() const { return reinterpret_cast<Fraction*>(da_); }

  Index hidden_;
  Bfloat16* da_;
  Bfloat16* h_prev_;
  Bfloat16* c_prev_;
};

}  // namespace gatework::GATEWORK_ISA
