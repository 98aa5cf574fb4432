// The same loop as stepwise_recurrence.cpp, arranged for the caches. A thread takes its sequences
// through all their steps. Each step goes in blocks: a block's product is followed at once by its
// cells, and what those will read and write comes in from main memory during the product.
#include "cpu/kernels.hpp"
#include "cpu/narrow_tape.hpp"
#include "cpu/step_blocks.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

using maths::CellState;

// Whether to write the tape past the caches: it is too large to stay there, it has not just been
// read as `projected`, and its rows are whole cache lines.
bool should_stream(const ForwardRecurrence& job) {
  const Matrix gates = job.tape.gates;
  return can_stream && gates.rows * gates.columns > last_level_floats &&
         gates.data != job.projected.data && job.hidden % line_size == 0;
}

// `rows_of` knows only tapes of floats, so a narrow one is hidden from it and handled here.
template <class Job>
Job without_narrow_tape(Job job) {
  if (job.tape.narrow) job.tape = {};
  return job;
}

// Calls visit(slot, direction, its part of the job's state) for each sequence that has a step.
template <class Visit>
void for_each_state(const Recurrence& job, Visit visit) {
  if (job.state.h.data == nullptr) return;
  for (int slot = 0; slot < job.sequences.count && job.sequences.lengths[slot] > 0; ++slot) {
    const Index sequence = job.sequences.order[slot];
    for (int direction = 0; direction < job.directions; ++direction) {
      visit(slot, direction,
            CellState<float*>{maths::direction_part(job.state.h, sequence, direction, job.hidden),
                              maths::direction_part(job.state.c, sequence, direction, job.hidden)});
    }
  }
}

template <class Cell, class Gate, class Other>
GATEWORK_INLINE void prefetch_tape(maths::TapeRows<Gate, Other> rows, Index hidden, Range units,
                                   Prefetches& prefetches) {
  prefetches.add_units(rows.gates, Cell::gates, hidden, units);
  prefetches.add_units(rows.h_prev, 1, hidden, units);
  if (Cell::carries) prefetches.add_units(rows.c_prev, 1, hidden, units);
  if (Cell::has_reset) prefetches.add_units(rows.reset_input, 1, hidden, units);
}

template <class Cell>
class Forward {
 public:
  Forward(ThreadPool pool, Format format, const ForwardRecurrence& job, Buffer& scratch)
      : job_(without_narrow_tape(job)),
        tape_(job.tape),
        panels_(pack_gates(pool, format, job.weights, job.hidden)),
        states_(scratch.reserve_matrix(3 * job.directions * job.sequences.count, job.hidden)),
        streams_(should_stream(job)) {
    for_each_state(job_, [this](int slot, int direction, CellState<float*> initial) {
      copy_row(initial.h, job_.hidden, state(0, direction, slot));
      if (Cell::carries) copy_row(initial.c, job_.hidden, state(2, direction, slot));
    });
  }

  [[nodiscard]] const Panels& panels() const { return panels_; }

  void step(const Block& block, Workspace& workspace) const {
    const Index hidden = job_.hidden;
    const Range units = {block.panels.begin * panel_width / Cell::gates,
                         std::min(block.panels.end * panel_width / Cell::gates, hidden)};
    maths::ForwardRows rows[step_rows];
    NarrowRows narrow[step_rows];
    Prefetches& prefetches = workspace.prefetches;
    prefetches.clear();
    for (Index r = 0; r < block.rows; ++r) {
      const auto [slot, time] = block.sequences[r];
      const maths::Step step = maths::step_of(job_, slot, block.direction, time);
      const maths::ForwardRows& at = rows[r] = maths::rows_of<Cell>(job_, step);
      if (tape_.narrow) narrow[r] = narrow_rows<Cell>(job_, tape_, step);
      workspace.left[r] = state(time % 2, block.direction, slot);
      if (streams_ || at.projected != at.tape.gates) {
        prefetches.add_units(at.projected, Cell::gates, hidden, units);
      }
      if (streams_) continue;
      if (tape_.narrow) prefetch_tape<Cell>(narrow[r], hidden, units, prefetches);
      prefetch_tape<Cell>(at.tape, hidden, units, prefetches);
      prefetches.add_units(at.output, 1, hidden, units);
    }
    // h_prev U
    starts_from_zero(block) ? workspace.clear_sums(block)
                            : multiply_step(panels_, block, workspace);

    // Two passes, because the processor overlaps short chains of arithmetic better than long. They
    // take turns by row, so that one row's record drains to memory while the next one's gates open.
    alignas(64) float opened[2 * block_columns];
    for (Index r = 0; r < block.rows; ++r) {
      if (panels_.format.is_float()) {
        open_gates<maths::Fit::close>(rows[r], units, workspace.sums[r], opened);
      } else {
        open_gates<maths::Fit::coarse>(rows[r], units, workspace.sums[r], opened);
      }
      const NarrowRows* narrow_row = tape_.narrow ? &narrow[r] : nullptr;
      if (streams_) {
        update_cells(block, block.sequences[r], rows[r], narrow_row, units, opened,
                     [](Lanes lanes) { return StreamingLanes{lanes.first()}; });
      } else {
        update_cells(block, block.sequences[r], rows[r], narrow_row, units, opened,
                     [](Lanes lanes) { return lanes; });
      }
    }
  }

  void give_back_state(ThreadPool /*pool*/) const {
    for_each_state(job_, [this](int slot, int direction, CellState<float*> last) {
      copy_row(state(job_.sequences.lengths[slot] % 2, direction, slot), job_.hidden, last.h);
      if (Cell::carries) copy_row(state(2, direction, slot), job_.hidden, last.c);
    });
  }

 private:
  using Recorded = maths::Recorded<Cell, Vector>;
  static constexpr int recorded = std::tuple_size_v<Recorded>;

  [[nodiscard]] bool starts_from_zero(const Block& block) const {
    return block.is_start && job_.state.h.data == nullptr;
  }

  // Tables 0 and 1 take turns to hold h, because a step reads all of the last one's. 2 holds c.
  [[nodiscard]] float* state(Index table, Index direction, Index slot) const {
    return states_.row((table * job_.directions + direction) * job_.sequences.count + slot);
  }

  // The sums are a register's worth of units' gates, one after another, and so are the results.
  template <maths::Fit fit>
  static void open_gates(const maths::ForwardRows& rows, Range units, const float* sums,
                         float* opened) {
    for_each_lanes(units, [=, at = rows](Lanes lanes) mutable {
      const Recorded values = maths::open_gates<Cell, fit>(
          at.reset_bias, lanes, maths::load_gates<Cell::gates>(lanes, at.projected, at.hidden),
          maths::load_gates<Cell::gates>(Lanes(0, lanes.count()), sums, lanes.count()));
      maths::store_gates<recorded>(Lanes(0, vector_size), opened, vector_size, values);
      sums += Cell::gates * vector_size;
      opened += recorded * vector_size;
    });
  }

  template <class Recorder>
  void update_cells(const Block& block, RunningSequence sequence, maths::ForwardRows at,
                    const NarrowRows* narrow, Range units, const float* opened,
                    Recorder recorder) const {
    const float* h_prev = state(sequence.steps % 2, block.direction, sequence.slot);
    float* h = state(1 - sequence.steps % 2, block.direction, sequence.slot);
    float* c = state(2, block.direction, sequence.slot);
    for_each_lanes(units, [=, is_zero = starts_from_zero(block)](Lanes lanes) mutable {
      const CellState<Vector> previous = is_zero
                                             ? CellState<Vector>{0.0F, 0.0F}
                                             : CellState<Vector>{lanes.load(h_prev), lanes.load(c)};
      const Recorded values =
          maths::load_gates<recorded>(Lanes(0, vector_size), opened, vector_size);
      const CellState<Vector> next =
          maths::forward_step<Cell>(at, recorder(lanes), values, previous);
      if (narrow != nullptr)
        maths::record<Cell>(recorder(lanes), *narrow, at.hidden, values, previous);
      lanes.store(h, next.h);
      if (Cell::carries) lanes.store(c, next.c);
      opened += recorded * vector_size;
    });
  }

  ForwardRecurrence job_;
  Tape tape_;
  Panels panels_;
  Matrix states_;
  bool streams_;
};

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

    const bool has_dc = Cell::carries && (!block.is_start || job_.state.h.data != nullptr);
    for (Index r = 0; r < block.rows; ++r) {
      const auto [slot, steps] = block.sequences[r];
      const auto step_back = [&](auto recorded, auto gradients, float* da) {
        for_each_lanes(units, [=, at = rows[r], dh = +workspace.sums[r],
                               dc = dc_of(block.direction, slot)](Lanes lanes) mutable {
          const CellState<Vector> later = {Lanes(0, lanes.count()).load(dh),
                                           has_dc ? lanes.load(dc) : 0.0F};
          const auto sent = maths::backward_step<Cell>(
              at, gradients, lanes, maths::recall<Cell>(at, recorded, lanes), later);
          if (da != nullptr) maths::store_gates<Cell::gates>(lanes, da, hidden, sent.from_h);
          if (Cell::carries) lanes.store(dc, sent.c_prev);
          dh += vector_size;
        });
      };
      float* da = keeps_da() ? da_of(block.direction, slot, steps) : nullptr;
      tape_.narrow ? step_back(narrow[r], gradient_rows(narrow[r]), da)
                   : step_back(rows[r].tape, rows[r].tape, da);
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

template <template <class> class Pass, class Job>
void run_pass(ThreadPool pool, Format format, const Job& job, Buffer& scratch) {
  maths::with_cell(job.cell, [&]<class Cell>(Cell /*any*/) {
    const Pass<Cell> pass(pool, format, job, scratch);
    for_each_step(pool, job, pass.panels(), [&](const RunningBatch& batch, Range own_panels) {
      Workspace workspace;
      for_each_block(pass.panels(), own_panels, batch,
                     [&](const Block& block) { pass.step(block, workspace); });
    });
    pass.give_back_state(pool);
  });
}

}  // namespace

void run_fused(ThreadPool pool, Format format, const ForwardRecurrence& job, Buffer& scratch) {
  run_pass<Forward>(pool, format, job, scratch);
}

void run_fused(ThreadPool pool, Format format, const BackwardRecurrence& job, Buffer& scratch) {
  run_pass<Backward>(pool, format, job, scratch);
}

}  // namespace gatework::GATEWORK_ISA
