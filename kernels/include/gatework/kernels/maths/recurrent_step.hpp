// One step of one sequence: which memory the cell reads and writes. A `Lanes` stands for the
// hidden units in hand, which are one SIMD register's worth on a CPU and a single one on a GPU:
//
//   using Value = ...;
//   Value load(const float* row) const;
//   void store(float* row, Value value) const;
#pragma once

#include "gatework/kernels/maths/all_cells.hpp"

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

// Recurrent dropout acts between two steps, so it leaves the last step's h alone.
GATEWORK_INLINE const float* mask_of(const Recurrence& job, Step step) {
  if (step.time == step.length - 1) return nullptr;
  return direction_part(job.mask, step.sequence, step.direction, job.hidden);
}

// One step's part of a tape, whose gates are numbers of one type and the rest of another.
template <class Gate = float, class Other = float>
struct TapeRows {
  Gate* gates;  // null if there is no tape
  Other* h_prev;
  Other* c_prev;
  Other* reset_input;
};

template <class Cell>
GATEWORK_INLINE TapeRows<> tape_rows(const Recurrence& job, Index position, Index direction) {
  const Tape& tape = job.tape;
  const Index hidden = job.hidden;
  return {
      direction_part(tape.gates, position, direction, Cell::gates * hidden),
      direction_part(tape.h_prev, position, direction, hidden),
      Cell::carries ? direction_part(tape.c_prev, position, direction, hidden) : nullptr,
      Cell::has_reset ? direction_part(tape.reset_input, position, direction, hidden) : nullptr};
}

struct ForwardRows {
  Index hidden;
  const float* projected;
  const float* reset_bias;
  const float* mask;  // these two may be null
  float* output;
  TapeRows<> tape;
};

template <class Cell>
GATEWORK_INLINE ForwardRows rows_of(const ForwardRecurrence& job, Step step) {
  const Place at = locate(job, step);
  const Index hidden = job.hidden;
  const Index source = job.row_of == nullptr ? at.position : job.row_of[at.position];
  return {.hidden = hidden,
          .projected = job.projected.row(source) + step.direction * Cell::gates * hidden,
          .reset_bias = Cell::has_reset ? job.reset_bias + step.direction * hidden : nullptr,
          .mask = mask_of(job, step),
          .output = direction_part(job.output, at.output_row, step.direction, hidden),
          .tape = tape_rows<Cell>(job, at.position, step.direction)};
}

struct BackwardRows {
  Index hidden;
  const float* mask;  // these two may be null
  const float* d_output;
  TapeRows<> tape;
};

template <class Cell>
GATEWORK_INLINE BackwardRows rows_of(const BackwardRecurrence& job, Step step) {
  const Place at = locate(job, step);
  return {.hidden = job.hidden,
          .mask = mask_of(job, step),
          .d_output = direction_part(job.d_output, at.output_row, step.direction, job.hidden),
          .tape = tape_rows<Cell>(job, at.position, step.direction)};
}

// These two take the first `Count` of the values.
template <int Count, int Of = Count, class Lanes, class T, class V = Lanes::Value>
GATEWORK_INLINE Gates<V, Of> load_gates(Lanes units, const T* row, Index hidden) {
  Gates<V, Of> gate;
  for (int at = 0; at < Count; ++at) gate[at] = units.load(row + at * hidden);
  return gate;
}

template <int Count, class Lanes, class T, class V, std::size_t Of>
GATEWORK_INLINE void store_gates(Lanes units, T* row, Index hidden, const Gates<V, Of>& gate) {
  for (int at = 0; at < Count; ++at) units.store(row + at * hidden, gate[at]);
}

// The recorded values or their gradients, to the tape.
template <class Cell, class Lanes, class Gate, class Other, class V>
GATEWORK_INLINE void store_recorded(Lanes units, TapeRows<Gate, Other> tape, Index hidden,
                                    const Recorded<Cell, V>& values) {
  store_gates<Cell::gates>(units, tape.gates, hidden, values);
  if constexpr (Cell::has_reset) units.store(tape.reset_input, values.back());
}

// Recurrent dropout, of h going forward or of its gradient coming back.
template <class Lanes, class V>
GATEWORK_INLINE V masked(V h, const float* mask, Lanes units) {
  return mask == nullptr ? h : h * units.load(mask);
}

// `from_h` is h_prev U, and `from_x` is x W + b.
template <class Cell, Fit fit = Fit::close, class Lanes, class V>
GATEWORK_INLINE Recorded<Cell, V> open_gates(const float* reset_bias, Lanes units,
                                             const Gates<V, Cell::gates>& from_x,
                                             Gates<V, Cell::gates> from_h) {
  if constexpr (Cell::has_reset) from_h.back() = from_h.back() + units.load(reset_bias);
  return Cell::template open<fit>(from_x, from_h);
}

template <class Cell, class Lanes, class Gate, class Other, class V>
GATEWORK_INLINE void record(Lanes units, TapeRows<Gate, Other> tape, Index hidden,
                            const Recorded<Cell, V>& values, CellState<V> previous) {
  store_recorded<Cell>(units, tape, hidden, values);
  units.store(tape.h_prev, previous.h);
  if constexpr (Cell::carries) units.store(tape.c_prev, previous.c);
}

// Finishes a step whose gates are open: records it, writes its output and returns the new state.
template <class Cell, class Lanes, class V>
GATEWORK_INLINE CellState<V> forward_step(const ForwardRows& rows, Lanes units,
                                          const Recorded<Cell, V>& values, CellState<V> previous) {
  const CellState<V> next = Cell::forward(values, previous.c);
  if (rows.tape.gates != nullptr) record<Cell>(units, rows.tape, rows.hidden, values, previous);
  if (rows.output != nullptr) units.store(rows.output, next.h);
  return {masked(next.h, rows.mask, units), next.c};
}

// All that a backward step reads from main memory.
template <class Cell, class V>
struct Recalled {
  Recorded<Cell, V> values;
  V c_prev;
  V d_output;
};

template <class Cell, class Lanes, class Gate, class Other, class V = Lanes::Value>
GATEWORK_INLINE Recalled<Cell, V> recall(const BackwardRows& rows, TapeRows<Gate, Other> tape,
                                         Lanes units) {
  constexpr int count = std::tuple_size_v<Recorded<Cell, V>>;
  Recalled<Cell, V> step = {load_gates<Cell::gates, count>(units, tape.gates, rows.hidden),
                            Cell::carries ? units.load(tape.c_prev) : V(0.0F),
                            rows.d_output == nullptr ? V(0.0F) : units.load(rows.d_output)};
  if constexpr (Cell::has_reset) step.values.back() = units.load(tape.reset_input);
  return step;
}

// What a step sends back to the one before it.
template <class Cell, class V>
struct SentBack {
  Gates<V, Cell::gates> from_h;  // the gradient of h_prev U
  V c_prev;
};

// Undoes a step, given the gradient that the later step sends to h and c. The recorded values are
// not needed again, so their gradients take their places on the `tape`.
template <class Cell, class Lanes, class Number, class V>
GATEWORK_INLINE SentBack<Cell, V> backward_step(const BackwardRows& rows,
                                                TapeRows<Number, Number> tape, Lanes units,
                                                const Recalled<Cell, V>& step,
                                                CellState<V> from_later) {
  const V dh = step.d_output + masked(from_later.h, rows.mask, units);
  const auto gradient = Cell::backward(step.values, step.c_prev, dh, from_later.c);
  store_recorded<Cell>(units, tape, rows.hidden, gradient.a);
  SentBack<Cell, V> sent = {.c_prev = gradient.c_prev};
  for (int gate = 0; gate < Cell::gates; ++gate) sent.from_h[gate] = gradient.a[gate];
  sent.from_h.back() = gradient.a.back();  // which differs where a reset gate came between
  return sent;
}

// The gate kernels of the `stepwise` schedule, which keeps its state in a StepState.
struct StateRows {
  float* gates;
  float* h;
  float* c;
};

template <class Cell>
GATEWORK_INLINE StateRows rows_of(const StepState& state, Index slot, Index direction,
                                  Index hidden) {
  return {.gates = state.gates.row(slot) + direction * Cell::gates * hidden,
          .h = state.h.row(slot) + direction * hidden,
          .c = state.c.row(slot) + direction * hidden};
}

template <class Cell, class Lanes, class V = Lanes::Value>
GATEWORK_INLINE void gate_kernel(const ForwardRows& rows, const StateRows& state, Lanes units) {
  const Recorded<Cell, V> values = open_gates<Cell>(
      rows.reset_bias, units, load_gates<Cell::gates>(units, rows.projected, rows.hidden),
      load_gates<Cell::gates>(units, state.gates, rows.hidden));
  const CellState<V> next = forward_step<Cell>(
      rows, units, values, CellState<V>{units.load(state.h), units.load(state.c)});
  units.store(state.h, next.h);
  if constexpr (Cell::carries) units.store(state.c, next.c);
}

template <class Cell, class Lanes, class V = Lanes::Value>
GATEWORK_INLINE void gate_kernel(const BackwardRows& rows, const StateRows& state, Lanes units) {
  const SentBack<Cell, V> sent =
      backward_step<Cell>(rows, rows.tape, units, recall<Cell>(rows, rows.tape, units),
                          CellState<V>{units.load(state.h), units.load(state.c)});
  store_gates<Cell::gates>(units, state.gates, rows.hidden, sent.from_h);
  units.store(state.c, sent.c_prev);
}

}  // namespace gatework::maths
