// The recurrence: the part of a recurrent layer that must go step by step.
// Below, H is the hidden size, G the cell's number of gates and D the number of directions. In
// every matrix the directions lie side by side, and within a direction the gates come in the cell's
// order. All but a state's are laid out as Buffer::reserve_matrix does it.
#pragma once

#include <string>

#include "gatework/kernels/products.hpp"
#include "gatework/kernels/row_operations.hpp"

namespace gatework {

// Their equations are in maths/lstm_cell.hpp, maths/gru_cell.hpp and maths/rnn_cell.hpp.
enum class Cell : std::uint8_t { lstm, gru, rnn };

constexpr std::array<std::string_view, 3> cell_names = {"lstm", "gru", "rnn"};

std::string_view name_of(Cell cell);
// In capitals, for sentences.
std::string title_of(Cell cell);
// Throws, listing the names, if there is none of this name.
Cell cell_named(std::string_view name);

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
  Matrix gates;        // [positions x D*G*H] after their activations
  Matrix h_prev;       // [positions x D*H] the state that the step started from
  Matrix c_prev;       // [positions x D*H] if the cell carries one
  Matrix reset_input;  // [positions x D*H] what a reset gate scales, if the cell has one
  // Whether it has two 16-bit numbers in the place of each float, and so half as many columns.
  // Only the Backend that offers such a tape can read it.
  bool narrow = false;

  [[nodiscard]] GATEWORK_INLINE Tape of_direction(Index direction, Index directions) const {
    const auto part = [=](Matrix all) {
      return all.column_range(direction * all.columns / directions, all.columns / directions);
    };
    return {part(gates), part(h_prev), part(c_prev), part(reset_input), narrow};
  }
};

// [sequences x D*H] each; or none. A cell that carries nothing has no c.
struct RecurrentState {
  Matrix h;
  Matrix c;
};

struct Recurrence {
  Sequences sequences;
  Cell cell = Cell::lstm;
  int hidden = 0;
  int directions = 1;      // the second one reads each sequence from its end
  bool all_steps = false;  // the output has a row for each position, or else for each sequence
  Weights weights;         // [D*H x G*H], one direction's below the other's
  Tape tape;               // none in a forward pass that no backward pass will follow
  // Recurrent dropout: [sequences x D*H] factors on h on its way to the next step; or none.
  ConstMatrix mask;
  // Forward, it comes in as the state before the first step and goes out as that after the last.
  // Backward, it comes in as the gradient at the latter and goes out as that at the former. None
  // stands for zeros that are not wanted back. Forward, c may be the same matrix as h.
  RecurrentState state;
};

struct ForwardRecurrence : Recurrence {
  ConstMatrix projected;                 // [any x D*G*H] x W + b; may be tape.gates if no row_of
  const std::int32_t* row_of = nullptr;  // each position's row of `projected`; none if the same
  Matrix output;                         // out, D*H wide; an empty sequence's row is not written
  const float* reset_bias = nullptr;     // [D*H] if the cell has a reset gate
};

// Overwrites tape.gates with the gradient of x W + b, and tape.reset_input with its own.
struct BackwardRecurrence : Recurrence {
  ConstMatrix d_output;  // or none
};

// One time step of the `stepwise` schedule. Each matrix has a row for each running slot.
struct StepState {
  int time = 0;
  Matrix gates;  // [slots x D*G*H] forward: in, h_prev U.  backward: out, its gradient
  Matrix h;      // [slots x D*H]  forward: in and out.    backward: in, dh from the later step
  Matrix c;      // [slots x D*H]  forward: in and out.    backward: in and out, dc
};

class RecurrenceOperations {
 public:
  virtual ~RecurrenceOperations() = default;
  // The schedule that a recurrent layer of this size gets.
  [[nodiscard]] virtual Schedule schedule(int hidden) const = 0;

  // `stepwise`: the cells of one time step. The loop around them is in stepwise_recurrence.cpp.
  virtual void forward_gates(const ForwardRecurrence& job, const StepState& state) = 0;
  virtual void backward_gates(const BackwardRecurrence& job, const StepState& state) = 0;

  // `fused`: the whole recurrence. At least one sequence is not empty.
  virtual void fused_forward(const ForwardRecurrence& job, Buffer& scratch) = 0;
  virtual void fused_backward(const BackwardRecurrence& job, Buffer& scratch) = 0;
  // Whether those two take a narrow tape at this size, in the present precision.
  [[nodiscard]] virtual bool offers_narrow_tape(int hidden) const = 0;
  // `add_gradients` and `sum_row_groups` on parts of any tape, once it has the gradients:
  // dU += h_prev^T da, and to[g] = the sum of the rows of the gates' gradient in group g.
  virtual void add_recurrent_gradient(const Tape& tape, Matrix da, Matrix d_weights,
                                      float* d_bias) = 0;
  virtual void sum_gate_gradients(const Tape& tape, RowGroups groups, Matrix to) = 0;
};

// The textbook loops over time, for any device. At least one sequence is not empty.
class Backend;
void stepwise_forward(Backend& backend, const ForwardRecurrence& job, Buffer& scratch);
void stepwise_backward(Backend& backend, const BackwardRecurrence& job, Buffer& scratch);

}  // namespace gatework
