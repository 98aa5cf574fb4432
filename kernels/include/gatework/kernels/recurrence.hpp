// The LSTM's recurrence: the part of the layer that must go step by step.
// Below, H is the hidden size and D the number of directions. In every matrix the directions lie
// side by side, and within a direction the gates come in the order i, f, g, o. All are
// laid out as Buffer::reserve_matrix does it.
#pragma once

#include "gatework/kernels/products.hpp"
#include "gatework/kernels/row_operations.hpp"

namespace gatework {

enum class Schedule {
  stepwise,  // the textbook loop: a library's matrix product and a gate kernel at each step
  fused,     // products and gates in one hand-written kernel
};

// A ragged batch: sequences laid end to end, with no padding. Kernels take them longest first,
// so those still running at any step are the first few "slots".
struct Sequences {
  int count = 0;
  const std::int32_t* offsets = nullptr;  // [count + 1] positions at which the sequences start
  const std::int32_t* order = nullptr;    // [count] the sequence in each slot
  const std::int32_t* lengths = nullptr;  // [count] the length in each slot, in the HOST's memory
};

// What the forward pass records at each position for the backward pass.
struct Tape {
  Matrix gates;   // [positions x D*4H] after their activations
  Matrix h_prev;  // [positions x D*H] the state that the step started from
  Matrix c_prev;  // [positions x D*H]
  // Whether it has two 16-bit numbers in the place of each float, and so half as many columns.
  // Only the Backend that offers such a tape can read it.
  bool narrow = false;

  [[nodiscard]] GATEWORK_INLINE Tape of_direction(Index direction, Index directions) const {
    const auto part = [=](Matrix all) {
      return all.column_range(direction * all.columns / directions, all.columns / directions);
    };
    return {part(gates), part(h_prev), part(c_prev), narrow};
  }
};

struct Recurrence {
  Sequences sequences;
  int hidden = 0;
  int directions = 1;      // the second one reads each sequence from its end
  bool all_steps = false;  // the output has a row for each position, or else for each sequence
  Weights weights;         // [D*H x 4H], one direction's below the other's
  Tape tape;               // none in a forward pass that no backward pass will follow
  // Recurrent dropout: [sequences x D*H] factors on h on its way to the next step; or none.
  ConstMatrix mask;
};

struct ForwardRecurrence : Recurrence {
  ConstMatrix projected;                 // [any x D*4H] x W + b; may be tape.gates if no row_of
  const std::int32_t* row_of = nullptr;  // each position's row of `projected`; none if the same
  Matrix output;                         // out, D*H wide; an empty sequence's row is not written
};

// Overwrites tape.gates with the gradient of x W + b + h_prev U.
struct BackwardRecurrence : Recurrence {
  ConstMatrix d_output;
};

// One time step of the `stepwise` schedule. Each matrix has a row for each running slot.
struct StepState {
  int time = 0;
  Matrix gates;  // [slots x D*4H] forward: in, h_prev U.  backward: out, the gates' gradient
  Matrix h;      // [slots x D*H]  forward: in and out.    backward: in, dh from the later step
  Matrix c;      // [slots x D*H]  forward: in and out.    backward: in and out, dc
};

class RecurrenceOperations {
 public:
  virtual ~RecurrenceOperations() = default;
  // The schedule that an LSTM of this size gets.
  [[nodiscard]] virtual Schedule schedule(int hidden) const = 0;

  // `stepwise`: the cells of one time step. The loop around them is in stepwise_recurrence.cpp.
  virtual void forward_gates(const ForwardRecurrence& job, const StepState& state) = 0;
  virtual void backward_gates(const BackwardRecurrence& job, const StepState& state) = 0;

  // `fused`: the whole recurrence. At least one sequence is not empty.
  virtual void fused_forward(const ForwardRecurrence& job, Buffer& scratch) = 0;
  virtual void fused_backward(const BackwardRecurrence& job, Buffer& scratch) = 0;
  // Whether those two take a narrow tape at this size, in the present precision.
  [[nodiscard]] virtual bool offers_narrow_tape(int hidden) const = 0;
  // `add_gradients` and `sum_row_groups` on any tape, once it has the gates' gradient da:
  // dU += h_prev^T da for one direction, and to[g] = the sum of da's rows in group g.
  virtual void add_recurrent_gradient(const Tape& tape, Matrix d_weights) = 0;
  virtual void sum_gate_gradients(const Tape& tape, RowGroups groups, Matrix to) = 0;
};

// The textbook loops over time, for any device. At least one sequence is not empty.
class Backend;
void stepwise_forward(Backend& backend, const ForwardRecurrence& job, Buffer& scratch);
void stepwise_backward(Backend& backend, const BackwardRecurrence& job, Buffer& scratch);

}  // namespace gatework
