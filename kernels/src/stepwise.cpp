// The textbook LSTM loop, for any device and any shape: a matrix product and a gate kernel at
// each step. The gate kernels are `forward_step` and `backward_step` in maths/lstm_step.hpp.
#include <algorithm>

#include "gatework/kernels/backend.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {
namespace {

// The state of all slots, set to zero.
StepState initial_state(Backend& backend, const Recurrence& job, Buffer& scratch) {
  const Index width = job.directions * job.hidden;
  const Matrix all = scratch.reserve_matrix(job.sequences.count, 6 * width);
  backend.zero(all);
  return {.gates = all.column_range(0, 4 * width),
          .h = all.column_range(4 * width, width),
          .c = all.column_range(5 * width, width)};
}

// The part of the state that belongs to sequences with a step at `time`.
StepState running_at(int time, const Sequences& sequences, const StepState& all) {
  const std::int32_t* first = sequences.lengths;
  const auto is_running = [time](int length) { return length > time; };
  const Index slots = std::partition_point(first, first + sequences.count, is_running) - first;
  return {.time = time,
          .gates = all.gates.row_range(0, slots),
          .h = all.h.row_range(0, slots),
          .c = all.c.row_range(0, slots)};
}

struct OneDirection {
  Matrix h;
  Weights weights;
  Matrix gates;
};

OneDirection select(int direction, const Recurrence& job, const StepState& state) {
  const Index hidden = job.hidden;
  return {.h = state.h.column_range(direction * hidden, hidden),
          .weights = {job.weights.values.row_range(direction * hidden, hidden)},
          .gates = state.gates.column_range(direction * 4 * hidden, 4 * hidden)};
}

bool has_no_steps(const Sequences& sequences) {
  return sequences.count == 0 || sequences.lengths[0] == 0;
}

// Of the products with U. A sequence's first step has none, since its state is zero.
double fused_operations(const Recurrence& job) {
  Index steps = 0;
  for (int slot = 0; slot < job.sequences.count; ++slot) {
    steps += std::max(job.sequences.lengths[slot] - 1, 0);
  }
  return product_operations(steps, job.weights.values);
}

}  // namespace

void Backend::stepwise_forward(const LstmForward& job, Buffer& scratch) {
  const StepState all = initial_state(*this, job, scratch);
  for (int time = 0; time < job.sequences.lengths[0]; ++time) {
    const StepState state = running_at(time, job.sequences, all);
    for (int direction = 0; direction < job.directions; ++direction) {
      const auto [h, weights, gates] = select(direction, job, state);
      const Zone zone("recurrence, products", product_operations(h.rows, weights.values));
      project(h, weights, nullptr, gates);  // h_prev U
    }
    const Zone zone("recurrence, gates");
    forward_gates(job, state);
  }
}

// Backpropagation through time. A sequence joins at its last step, with dh and dc still zero.
void Backend::stepwise_backward(const LstmBackward& job, Buffer& scratch) {
  const StepState all = initial_state(*this, job, scratch);
  for (int time = job.sequences.lengths[0] - 1; time >= 0; --time) {
    const StepState state = running_at(time, job.sequences, all);
    const Zone zone("BPTT, gates");
    backward_gates(job, state);
    for (int direction = 0; direction < job.directions; ++direction) {
      const auto [dh, weights, d_gates] = select(direction, job, state);
      const Zone within("BPTT, products", product_operations(dh.rows, weights.values));
      project_back(d_gates, weights, dh);  // dh_prev = d_gates U^T
    }
  }
}

void Backend::lstm_forward(const LstmForward& job, Buffer& scratch) {
  if (has_no_steps(job.sequences)) return;
  if (schedule(job.hidden) == Schedule::stepwise) return stepwise_forward(job, scratch);
  const Zone zone("recurrence", fused_operations(job));
  fused_forward(job, scratch);
}

void Backend::lstm_backward(const LstmBackward& job, Buffer& scratch) {
  if (has_no_steps(job.sequences)) return;
  if (schedule(job.hidden) == Schedule::stepwise) return stepwise_backward(job, scratch);
  const Zone zone("BPTT", fused_operations(job));
  fused_backward(job, scratch);
}

bool Backend::offers_narrow_tape(int /*hidden*/) const { return false; }

void Backend::add_recurrent_gradient(const LstmTape& tape, Matrix d_weights) {
  add_gradients(tape.h_prev, tape.gates, d_weights, nullptr);
}

void Backend::sum_gate_gradients(const LstmTape& tape, RowGroups groups, Matrix to) {
  sum_row_groups(tape.gates, groups, to);
}

}  // namespace gatework
