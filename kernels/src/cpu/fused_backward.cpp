// Backpropagation through time on the `fused` schedule.
#include "cpu/fused_recurrence.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

template <class Cell>
class Backward {
 public:
  Backward(ThreadPool pool, Format format, const BackwardRecurrence& job, Buffer& scratch)
      : job_(without_narrow_tape(job)),
        tape_(job.tape),
        panels_(pack_transposed(pool, format, job.weights, job.directions)),
        states_(scratch.reserve_matrix(job.directions * job.sequences.count,
                                       (keeps_da() ? 1 + 2 * Cell::gates : 1) * job.hidden)) {
    for_each_state(job_, [this](int slot, int direction, CellState<float*> gradient) {
      if (Cell::carries) copy_row(gradient.c, job_.hidden, dc_of(direction, slot));
    });
  }

  [[nodiscard]] const Panels& panels() const { return panels_; }

  // It starts at a sequence's last step, where only the job's state can send anything back.
  void step(const Block& block, Workspace& workspace) const {
    const Index hidden = job_.hidden;
    const Range units = {block.panels.begin * panel_width,
                         std::min(block.panels.end * panel_width, hidden)};
    const Index to_later_row = (block.direction == 0 ? 1 : -1) * job_.tape.gates.stride;
    maths::BackwardRows rows[step_rows];
    NarrowRows narrow[step_rows];
    workspace.prefetches.clear();
    const auto prefetch = [&](auto tape) {
      tape.h_prev = nullptr;  // which only the weights' gradient needs
      prefetch_tape<Cell>(tape, hidden, units, workspace.prefetches);
    };
    for (Index r = 0; r < block.rows; ++r) {
      const auto [slot, steps] = block.sequences[r];
      const int time = job_.sequences.lengths[slot] - 1 - steps;
      const maths::Step step = maths::step_of(job_, slot, block.direction, time);
      const maths::BackwardRows& at = rows[r] = maths::rows_of<Cell>(job_, step);
      if (tape_.narrow) narrow[r] = narrow_rows<Cell>(job_, tape_, step);
      tape_.narrow ? prefetch(narrow[r]) : prefetch(at.tape);
      workspace.prefetches.add_units(at.d_output, 1, hidden, units);
      if (block.is_start) continue;
      workspace.left[r] =
          keeps_da() ? da_of(block.direction, slot, steps - 1) : at.tape.gates + to_later_row;
    }
    // dh = da_later U^T
    block.is_start ? take_last_dh(block, units, workspace)
                   : multiply_step(panels_, block, workspace);

    for (Index r = 0; r < block.rows; ++r) {
      const RunningSequence sequence = block.sequences[r];
      const float* dh = workspace.sums[r];
      if (tape_.narrow) {
        undo_cells(block, sequence, rows[r], narrow[r], gradient_rows(narrow[r]), units, dh);
      } else {
        undo_cells(block, sequence, rows[r], rows[r].tape, rows[r].tape, units, dh);
      }
    }
  }

  // The first step sends back to the initial state as any other does to the step before.
  void give_back_state(ThreadPool pool) const {
    if (job_.state.h.data == nullptr) return;
    for_each_state(job_, [this](int slot, int direction, CellState<float*> gradient) {
      if (Cell::carries) copy_row(dc_of(direction, slot), job_.hidden, gradient.c);
    });
    const std::int32_t* lengths = job_.sequences.lengths;
    Index slots = job_.sequences.count;
    while (lengths[slots - 1] == 0) --slots;
    const Index parts = divide_up(slots, most_left_rows);
    pool.parallel_for(parts * job_.directions, [&](Index task) {
      send_back_from_first_steps(Range{0, slots}.part(task % parts, parts), task / parts);
    });
    for_each_state(job_, [this](int slot, int direction, CellState<float*> gradient) {
      copy_row(dc_of(direction, slot), job_.hidden, gradient.h);
    });
  }

 private:
  // The gradient of h_prev U is read from the tape, unless it is not there in one row of floats.
  [[nodiscard]] bool keeps_da() const { return tape_.narrow || Cell::has_reset; }

  // A row of `states_` has dc, and then may keep that gradient for the last two steps.
  [[nodiscard]] float* dc_of(Index direction, Index slot) const {
    return states_.row(direction * job_.sequences.count + slot);
  }
  [[nodiscard]] float* da_of(Index direction, Index slot, Index steps) const {
    return dc_of(direction, slot) + (1 + steps % 2 * Cell::gates) * job_.hidden;
  }

  // `recorded` and `gradients` are the same part of the tape, as the numbers that each has there.
  template <class RecordedRows, class GradientRows>
  void undo_cells(const Block& block, RunningSequence sequence, maths::BackwardRows at,
                  RecordedRows recorded, GradientRows gradients, Range units,
                  const float* dh) const {
    const bool has_dc = Cell::carries && (!block.is_start || job_.state.h.data != nullptr);
    float* dc = dc_of(block.direction, sequence.slot);
    float* da = keeps_da() ? da_of(block.direction, sequence.slot, sequence.steps) : nullptr;
    for_each_lanes(units, [=](Lanes lanes) mutable {
      const CellState<Vector> later = {Lanes(0, lanes.count()).load(dh),
                                       has_dc ? lanes.load(dc) : 0.0F};
      const auto sent = maths::backward_step<Cell>(at, gradients, lanes,
                                                   maths::recall<Cell>(at, recorded, lanes), later);
      if (da != nullptr) maths::store_gates<Cell::gates>(lanes, da, at.hidden, sent.from_h);
      if (Cell::carries) lanes.store(dc, sent.c_prev);
      dh += vector_size;
    });
  }

  void take_last_dh(const Block& block, Range units, Workspace& workspace) const {
    if (job_.state.h.data == nullptr) return workspace.clear_sums(block);
    for (Index r = 0; r < block.rows; ++r) {
      const Index sequence = job_.sequences.order[block.sequences[r].slot];
      const float* dh = maths::direction_part(job_.state.h, sequence, block.direction, job_.hidden);
      copy_row(dh + units.begin, units.size(), workspace.sums[r]);
    }
  }

  // It puts dh in the place of dc.
  void send_back_from_first_steps(Range slots, int direction) const {
    const float* left[most_left_rows];
    for (int slot = slots.begin; slot < slots.end; ++slot) {
      const maths::Step first = maths::step_of(job_, slot, direction, 0);
      left[slot - slots.begin] = keeps_da() ? da_of(direction, slot, first.length - 1)
                                            : maths::rows_of<Cell>(job_, first).tape.gates;
    }
    Prefetches none;
    multiply(panels_,
             {.left = left,
              .matrix = direction,
              .chosen = {0, panels_.per_matrix()},
              .result = {dc_of(direction, slots.begin), slots.size(), job_.hidden, states_.stride}},
             none);
  }

  BackwardRecurrence job_;
  Tape tape_;
  Panels panels_;
  Matrix states_;
};

}  // namespace

void run_fused(ThreadPool pool, Format format, const BackwardRecurrence& job, Buffer& scratch) {
  run_pass<Backward>(pool, format, job, scratch);
}

}  // namespace gatework::GATEWORK_ISA
