// The forward pass of the `fused` schedule.
#include "cpu/fused_recurrence.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

// Whether to write the tape past the caches: it is too large to stay there, it has not just been
// read as `projected`, and its rows are whole cache lines.
bool should_stream(const ForwardRecurrence& job) {
  const Matrix gates = job.tape.gates;
  return can_stream && gates.rows * gates.columns > last_level_floats &&
         gates.data != job.projected.data && job.hidden % line_size == 0;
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

}  // namespace

void run_fused(ThreadPool pool, Format format, const ForwardRecurrence& job, Buffer& scratch) {
  run_pass<Forward>(pool, format, job, scratch);
}

}  // namespace gatework::GATEWORK_ISA
