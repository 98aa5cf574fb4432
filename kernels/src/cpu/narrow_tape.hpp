// A tape of 16-bit numbers, which halves the memory that training writes and reads back. Open gates
// are fractions, which stay exact enough near 1. All else is bfloat16, which has a float's range.
#pragma once

#include "cpu/lanes.hpp"
#include "gatework/kernels/maths/recurrent_step.hpp"

namespace gatework::GATEWORK_ISA {

// A narrow tape's matrix, as the numbers that it holds.
template <class Number = Bfloat16>
GATEWORK_INLINE MatrixView<Number> unpacked(Matrix words) {
  return {reinterpret_cast<Number*>(words.data), words.rows, 2 * words.columns, 2 * words.stride};
}

// One step's part of it. Its gates are fractions until their gradient replaces them.
using NarrowRows = maths::TapeRows<Fraction, Bfloat16>;

template <class Cell>
GATEWORK_INLINE NarrowRows narrow_rows(const Recurrence& job, const Tape& tape, maths::Step step) {
  const Index position = maths::locate(job, step).position;
  const auto part = [&](auto matrix, Index width) {
    return maths::direction_part(matrix, position, step.direction, width);
  };
  return {part(unpacked<Fraction>(tape.gates), Cell::gates * job.hidden),
          part(unpacked(tape.h_prev), job.hidden), part(unpacked(tape.c_prev), job.hidden),
          part(unpacked(tape.reset_input), job.hidden)};
}

GATEWORK_INLINE maths::TapeRows<Bfloat16, Bfloat16> gradient_rows(NarrowRows rows) {
  return {reinterpret_cast<Bfloat16*>(rows.gates), rows.h_prev, rows.c_prev, rows.reset_input};
}

}  // namespace gatework::GATEWORK_ISA
