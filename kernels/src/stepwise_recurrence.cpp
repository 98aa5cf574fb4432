// The textbook loop, for any cell, device and shape: a matrix product and a gate kernel at
// each step. The gate kernels are `forward_step` and `backward_step` in maths/recurrent_step.hpp.
#include <algorithm>

#include "gatework/kernels/backend.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {
namespace {

// The state of all slots: the job's own, or else zero.
StepState initial_state(Backend& backend, const Recurrence& job, Buffer& scratch) {
  const Index width = job.directions * job.hidden;
  const Index gates = job.directions * job.weights.values.columns;
  const Matrix all = scratch.reserve_matrix(job.sequences.count, gates + 2 * width);
  backend.zero(all);
  const StepState state = {.gates = all.column_range(0, gates),
                           .h = all.column_range(gates, width),
                           .c = all.column_range(gates + width, width)};
  if (job.state.h.data != nullptr) backend.gather_rows(job.state.h, job.sequences.order, state.h);
  if (job.state.c.data != nullptr) backend.gather_rows(job.state.c, job.sequences.order, state.c);
  return state;
}

void give_back_state(Backend& backend, const Recurrence& job, const StepState& all) {
  for (const auto& [from, to] : {Copy{all.h, job.state.h}, Copy{all.c, job.state.c}}) {
    if (to.data == nullptr) continue;
    backend.zero(to);
    backend.scatter_add_rows(from, job.sequences.order, to);
  }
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
  const Index gates = job.weights.values.columns;
  return {.h = state.h.column_range(direction * hidden, hidden),
          .weights = {job.weights.values.row_range(direction * hidden, hidden)},
          .gates = state.gates.column_range(direction * gates, gates)};
}

}  // namespace

void stepwise_forward(Backend& backend, const ForwardRecurrence& job, Buffer& scratch) {
  const StepState all = initial_state(backend, job, scratch);
  for (int time = 0; time < job.sequences.lengths[0]; ++time) {
    const StepState state = running_at(time, job.sequences, all);
    for (int direction = 0; direction < job.directions; ++direction) {
      const auto [h, weights, gates] = select(direction, job, state);
      const Zone zone("recurrence, products", product_operations(h.rows, weights.values));
      backend.project(h, weights, nullptr, gates);  // h_prev U
    }
    const Zone zone("recurrence, gates");
    backend.forward_gates(job, state);
  }
  give_back_state(backend, job, all);
}

// Backpropagation through time. A sequence joins at its last step, with dh and dc as they came.
void stepwise_backward(Backend& backend, const BackwardRecurrence& job, Buffer& scratch) {
  const StepState all = initial_state(backend, job, scratch);
  for (int time = job.sequences.lengths[0] - 1; time >= 0; --time) {
    const StepState state = running_at(time, job.sequences, all);
    const Zone zone("BPTT, gates");
    backend.backward_gates(job, state);
    for (int direction = 0; direction < job.directions; ++direction) {
      const auto [dh, weights, d_gates] = select(direction, job, state);
      const Zone within("BPTT, products", product_operations(dh.rows, weights.values));
      backend.project_back(d_gates, weights, dh);  // dh_prev = d_gates U^T
    }
  }
  give_back_state(backend, job, all);
}

}  // namespace gatework
