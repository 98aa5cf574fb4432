// One step of one sequence: which memory the cell reads and writes. A `Lanes` stands for the
// hidden units in hand, which are one SIMD register's worth on a CPU and a single one on a GPU:
//
//   using Value = ...;
//   Value load(const float* row) const;
//   void store(float* row, Value value) const;
#pragma once

#include "gatework/kernels/maths/lstm_cell.hpp"
#include "gatework/kernels/recurrence.hpp"

namespace gatework::maths {

struct Step {
  int sequence;
  int first;  // its first position
  int length;
  int direction;
  int time;  // steps already taken in this direction
};

GATEWORK_INLINE Step step_of(const Recurrence& job, int slot, int direction, int time) {
  const int sequence = job.sequences.order[slot];
  const int first = job.sequences.offsets[sequence];
  return {sequence, first, job.sequences.offsets[sequence + 1] - first, direction, time};
}

struct Place {
  int position;
  int output_row;  // negative if this step has no output
};

GATEWORK_INLINE Place locate(const Recurrence& job, Step step) {
  const int steps_left = step.length - 1 - step.time;
  const int position = step.first + (step.direction == 0 ? step.time : steps_left);
  if (job.all_steps) return {position, position};
  return {position, steps_left == 0 ? step.sequence : -1};
}

// One direction's part of a row, or null if there is no such matrix or row.
template <class T>
GATEWORK_INLINE T* direction_part(MatrixView<T> matrix, Index row, Index direction, Index width) {
  return matrix.data == nullptr || row < 0 ? nullptr : matrix.row(row) + direction * width;
}

struct ForwardRows {
  Index hidden;
  const float* projected;
  const float* mask;  // these five may be null
  float* output;
  float* gates;
  float* h_prev;
  float* c_prev;
};

GATEWORK_INLINE ForwardRows rows_of(const ForwardRecurrence& job, Step step) {
  const Place at = locate(job, step);
  const Index hidden = job.hidden;
  const Index source = job.row_of == nullptr ? at.position : job.row_of[at.position];
  return {.hidden = hidden,
          .projected = job.projected.row(source) + step.direction * 4 * hidden,
          .mask = direction_part(job.mask, step.sequence, step.direction, hidden),
          .output = direction_part(job.output, at.output_row, step.direction, hidden),
          .gates = direction_part(job.tape.gates, at.position, step.direction, 4 * hidden),
          .h_prev = direction_part(job.tape.h_prev, at.position, step.direction, hidden),
          .c_prev = direction_part(job.tape.c_prev, at.position, step.direction, hidden)};
}

struct BackwardRows {
  Index hidden;
  const float* mask;  // these two may be null
  const float* d_output;
  float* gates;
  const float* c_prev;
};

GATEWORK_INLINE BackwardRows rows_of(const BackwardRecurrence& job, Step step) {
  const Place at = locate(job, step);
  const Index hidden = job.hidden;
  return {.hidden = hidden,
          .mask = direction_part(job.mask, step.sequence, step.direction, hidden),
          .d_output = direction_part(job.d_output, at.output_row, step.direction, hidden),
          .gates = direction_part(job.tape.gates, at.position, step.direction, 4 * hidden),
          .c_prev = direction_part(job.tape.c_prev, at.position, step.direction, hidden)};
}

template <class Lanes, class T, class V = Lanes::Value>
GATEWORK_INLINE Gates<V> load_gates(Lanes units, const T* row, Index hidden) {
  return {units.load(row), units.load(row + hidden), units.load(row + 2 * hidden),
          units.load(row + 3 * hidden)};
}

template <class Lanes, class T, class V>
GATEWORK_INLINE void store_gates(Lanes units, T* row, Index hidden, const Gates<V>& gate) {
  units.store(row, gate.i);
  units.store(row + hidden, gate.f);
  units.store(row + 2 * hidden, gate.g);
  units.store(row + 3 * hidden, gate.o);
}

// Recurrent dropout, of h going forward or of its gradient coming back.
template <class Lanes, class V>
GATEWORK_INLINE V masked(V h, const float* mask, Lanes units) {
  return mask == nullptr ? h : h * units.load(mask);
}

// Finishes a step whose gates are open: records it, writes its output and returns the new state.
template <class Lanes, class V>
GATEWORK_INLINE CellState<V> forward_step(const ForwardRows& rows, Lanes units,
                                          const Gates<V>& gate, CellState<V> previous) {
  const CellState<V> next = cell_forward(gate, previous.c);
  if (rows.gates != nullptr) {
    store_gates(units, rows.gates, rows.hidden, gate);
    units.store(rows.h_prev, previous.h);
    units.store(rows.c_prev, previous.c);
  }
  if (rows.output != nullptr) units.store(rows.output, next.h);
  return {masked(next.h, rows.mask, units), next.c};
}

// All that a backward step reads from main memory.
template <class V>
struct Recalled {
  Gates<V> gate;
  V c_prev;
  V d_output;
};

template <class Lanes, class V = Lanes::Value>
GATEWORK_INLINE Recalled<V> recall(const BackwardRows& rows, Lanes units) {
  return {load_gates(units, rows.gates, rows.hidden), units.load(rows.c_prev),
          rows.d_output == nullptr ? V(0.0F) : units.load(rows.d_output)};
}

// Undoes a step, given the gradient that the later step sends to h and c. The recorded gates are
// not needed again, so their gradient takes their place.
template <class Lanes, class V>
GATEWORK_INLINE CellGradient<V> backward_step(const BackwardRows& rows, Lanes units,
                                              const Recalled<V>& step, CellState<V> from_later) {
  const V dh = step.d_output + masked(from_later.h, rows.mask, units);
  const CellGradient<V> gradient = cell_backward(step.gate, step.c_prev, dh, from_later.c);
  store_gates(units, rows.gates, rows.hidden, gradient.a);
  return gradient;
}

// The gate kernels of the `stepwise` schedule, which keeps its state in a StepState.
struct StateRows {
  float* gates;
  float* h;
  float* c;
};

GATEWORK_INLINE StateRows rows_of(const StepState& state, Index slot, Index direction,
                                  Index hidden) {
  return {.gates = state.gates.row(slot) + direction * 4 * hidden,
          .h = state.h.row(slot) + direction * hidden,
          .c = state.c.row(slot) + direction * hidden};
}

template <class Lanes, class V = Lanes::Value>
GATEWORK_INLINE void gate_kernel(const ForwardRows& rows, const StateRows& state, Lanes units) {
  const Gates<V> gate = open_gates(load_gates(units, rows.projected, rows.hidden) +
                                   load_gates(units, state.gates, rows.hidden));
  const CellState<V> next =
      forward_step(rows, units, gate, CellState<V>{units.load(state.h), units.load(state.c)});
  units.store(state.h, next.h);
  units.store(state.c, next.c);
}

template <class Lanes, class V = Lanes::Value>
GATEWORK_INLINE void gate_kernel(const BackwardRows& rows, const StateRows& state, Lanes units) {
  const CellGradient<V> gradient = backward_step(
      rows, units, recall(rows, units), CellState<V>{units.load(state.h), units.load(state.c)});
  store_gates(units, state.gates, rows.hidden, gradient.a);
  units.store(state.c, gradient.c_prev);
}

}  // namespace gatework::maths
