// The same loop as stepwise_recurrence.cpp, arranged for the caches. A thread takes its sequences
// through all their steps. Each step goes in blocks: a block's product is followed at once by its
// cells, and what those will read and write comes in from main memory during the product.
#include "cpu/kernels.hpp"
#include "cpu/narrow_tape.hpp"
#include "cpu/partition.hpp"
#include "gatework/kernels/maths/recurrent_step.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

using maths::CellState;
using maths::Gates;

constexpr Index block_rows = 12 / tile_rows * tile_rows;  // whole tiles
constexpr Index block_columns = 512;

// Some sequences and some panels of one direction, at one step.
struct Block {
  const RunningSequence* sequences;
  Index rows;
  bool is_start;  // there is no step before, in the order of this pass
  Index direction;
  Range panels;
  bool is_far;  // it is the first to want panels that the second-level cache has lost
};

// Each thread has one.
struct Workspace {
  const float* left[block_rows];
  Prefetches prefetches;
  alignas(64) float sums[block_rows][block_columns + line_size];
};

// Calls visit(block) for each block of a step.
template <class Visit>
GATEWORK_INLINE void for_each_block(const Panels& panels, Range own_panels,
                                    const RunningBatch& batch, Visit visit) {
  // As many panels as stay in the second-level cache while all the rows go by.
  const Index most_panels =
      std::clamp<Index>(l2_block_floats / panels.floats_each(), 1, block_columns / panel_width);
  const Index per_direction = panels.per_matrix();
  for (Index next = own_panels.begin; next < own_panels.end;) {
    const Index direction = next < per_direction ? 0 : 1;
    const Index first = next - direction * per_direction;
    const Index count = std::min({most_panels, per_direction - first, own_panels.end - next});
    for (const bool is_start : {false, true}) {
      // Blocks are whole tiles, as evenly as they can be.
      const Range rows = is_start ? batch.starting() : batch.continuing();
      const Index parts = divide_up(rows.size(), block_rows);
      for (Index part = 0; part < parts; ++part) {
        const Range tiles = Range{0, divide_up(rows.size(), tile_rows)}.part(part, parts);
        const Index begin = rows.begin + tiles.begin * tile_rows;
        visit(Block{.sequences = batch.sequences() + begin,
                    .rows = std::min(tiles.size() * tile_rows, rows.end - begin),
                    .is_start = is_start,
                    .direction = direction,
                    .panels = {first, first + count},
                    .is_far = part == 0 && is_large(panels, own_panels)});
      }
    }
    next += count;
  }
}

// workspace.sums = the rows in workspace.left * the block's panels; or zero, where there are no
// such rows.
void multiply_block(const Panels& panels, const Block& block, Workspace& workspace) {
  const Matrix sums = {workspace.sums[0], block.rows, block.panels.size() * panel_width,
                       block_columns + line_size};
  if (block.is_start) {
    for (Index r = 0; r < sums.rows; ++r) std::fill_n(sums.row(r), sums.columns, 0.0F);
    return;
  }
  multiply(panels,
           {.left = workspace.left,
            .matrix = block.direction,
            .chosen = block.panels,
            .result = sums,
            .is_far = block.is_far},
           workspace.prefetches);
}

// Whether to write the tape past the caches: it is too large to stay there, it has not just been
// read as `projected`, and its rows are whole cache lines.
bool should_stream(const ForwardRecurrence& job) {
  const Matrix gates = job.tape.gates;
  return can_stream && gates.rows * gates.columns > last_level_floats &&
         gates.data != job.projected.data && job.hidden % line_size == 0;
}

// The maths knows only tapes of floats, so a narrow one is hidden from it and handled here.
template <class Job>
Job without_narrow_tape(Job job) {
  if (job.tape.narrow) job.tape = {};
  return job;
}

class Forward {
 public:
  Forward(ThreadPool pool, Format format, const ForwardRecurrence& job, Buffer& scratch)
      : job_(without_narrow_tape(job)),
        tape_(job.tape),
        panels_(pack_gates(pool, format, job.weights, job.hidden)),
        states_(scratch.reserve_matrix(3 * job.directions * job.sequences.count, job.hidden)),
        streams_(should_stream(job)) {}

  [[nodiscard]] const Panels& panels() const { return panels_; }

  void step(const Block& block, Workspace& workspace) const {
    const Index hidden = job_.hidden;
    const Range units = {block.panels.begin * vector_size,
                         std::min(block.panels.end * vector_size, hidden)};
    maths::ForwardRows rows[block_rows];
    NarrowRows narrow[block_rows];
    workspace.prefetches.clear();
    for (Index r = 0; r < block.rows; ++r) {
      const auto [slot, time] = block.sequences[r];
      const maths::Step step = maths::step_of(job_, slot, block.direction, time);
      const maths::ForwardRows& at = rows[r] = maths::rows_of(job_, step);
      if (tape_.narrow) narrow[r] = {job_, tape_, step};
      workspace.left[r] = state(time % 2, block.direction, slot);
      workspace.prefetches.add_units(at.projected, 4, hidden, units);
      if (streams_) continue;
      if (tape_.narrow) narrow[r].prefetch(units, true, workspace.prefetches);
      if (at.gates != at.projected) workspace.prefetches.add_units(at.gates, 4, hidden, units);
      for (const float* row : {at.h_prev, at.c_prev, at.output}) {
        workspace.prefetches.add_units(row, 1, hidden, units);
      }
    }
    multiply_block(panels_, block, workspace);  // h_prev U

    // Two passes, because the processor overlaps short chains of arithmetic better than long. They
    // take turns by row, so that one row's record drains to memory while the next one's gates open.
    for (Index r = 0; r < block.rows; ++r) {
      if (panels_.format.is_float()) {
        open_gates<maths::Fit::close>(rows[r].projected, units, workspace.sums[r]);
      } else {
        open_gates<maths::Fit::coarse>(rows[r].projected, units, workspace.sums[r]);
      }
      const NarrowRows* narrow_row = tape_.narrow ? &narrow[r] : nullptr;
      if (streams_) {
        update_cells(block, block.sequences[r], rows[r], narrow_row, units, workspace.sums[r],
                     [](Lanes lanes) { return StreamingLanes{lanes.first()}; });
      } else {
        update_cells(block, block.sequences[r], rows[r], narrow_row, units, workspace.sums[r],
                     [](Lanes lanes) { return lanes; });
      }
    }
  }

 private:
  // Tables 0 and 1 take turns to hold h, because a step reads all of the last one's. 2 holds c.
  [[nodiscard]] float* state(Index table, Index direction, Index slot) const {
    return states_.row((table * job_.directions + direction) * job_.sequences.count + slot);
  }

  // A panel's sums are its units' four gates, one after another. They are opened in place.
  template <maths::Fit fit>
  void open_gates(const float* projected, Range units, float* sums) const {
    for_each_lanes(units, [=, hidden = job_.hidden](Lanes lanes) mutable {
      const Lanes in_panel(0, lanes.count());
      const Gates<Vector> gate =
          maths::open_gates<fit>(maths::load_gates(lanes, projected, hidden) +
                                 maths::load_gates(in_panel, sums, lanes.count()));
      maths::store_gates(Lanes(0, vector_size), sums, vector_size, gate);
      sums += panel_width;
    });
  }

  template <class Recorder>
  void update_cells(const Block& block, RunningSequence sequence, maths::ForwardRows at,
                    const NarrowRows* narrow, Range units, const float* gates,
                    Recorder recorder) const {
    const float* h_prev = state(sequence.steps % 2, block.direction, sequence.slot);
    float* h = state(1 - sequence.steps % 2, block.direction, sequence.slot);
    float* c = state(2, block.direction, sequence.slot);
    for_each_lanes(units, [=, is_start = block.is_start](Lanes lanes) mutable {
      const CellState<Vector> previous = is_start
                                             ? CellState<Vector>{0.0F, 0.0F}
                                             : CellState<Vector>{lanes.load(h_prev), lanes.load(c)};
      const Gates<Vector> gate = maths::load_gates(Lanes(0, vector_size), gates, vector_size);
      const CellState<Vector> next = maths::forward_step(at, recorder(lanes), gate, previous);
      if (narrow != nullptr) narrow->record(recorder(lanes), gate, previous);
      lanes.store(h, next.h);
      lanes.store(c, next.c);
      gates += panel_width;
    });
  }

  ForwardRecurrence job_;
  Tape tape_;
  Panels panels_;
  Matrix states_;
  bool streams_;
};

class Backward {
 public:
  Backward(ThreadPool pool, Format format, const BackwardRecurrence& job, Buffer& scratch)
      : job_(without_narrow_tape(job)),
        tape_(job.tape),
        panels_(pack_transposed(pool, format, job.weights, job.directions)),
        states_(scratch.reserve_matrix(job.directions * job.sequences.count,
                                       (tape_.narrow ? 9 : 1) * job.hidden)) {}

  [[nodiscard]] const Panels& panels() const { return panels_; }

  // It starts at a sequence's last step, where there is no later one to send anything back.
  void step(const Block& block, Workspace& workspace) const {
    const Index hidden = job_.hidden;
    const Range units = {block.panels.begin * panel_width,
                         std::min(block.panels.end * panel_width, hidden)};
    const Index to_later_row = (block.direction == 0 ? 1 : -1) * job_.tape.gates.stride;
    maths::BackwardRows rows[block_rows];
    NarrowRows narrow[block_rows];
    workspace.prefetches.clear();
    for (Index r = 0; r < block.rows; ++r) {
      const auto [slot, steps] = block.sequences[r];
      const int time = job_.sequences.lengths[slot] - 1 - steps;
      const maths::Step step = maths::step_of(job_, slot, block.direction, time);
      maths::BackwardRows& at = rows[r] = maths::rows_of(job_, step);
      if (tape_.narrow) {
        narrow[r] = {job_, tape_, step};
        narrow[r].prefetch(units, false, workspace.prefetches);
        at.gates = da_of(block.direction, slot, steps);
        workspace.left[r] = da_of(block.direction, slot, steps + 1);
      } else {
        workspace.prefetches.add_units(at.gates, 4, hidden, units);
        workspace.prefetches.add_units(at.c_prev, 1, hidden, units);
        workspace.left[r] = block.is_start ? nullptr : at.gates + to_later_row;
      }
      workspace.prefetches.add_units(at.d_output, 1, hidden, units);
    }
    multiply_block(panels_, block, workspace);  // dh = da_later U^T

    for (Index r = 0; r < block.rows; ++r) {
      const float* dh = workspace.sums[r];
      float* dc = dc_of(block.direction, block.sequences[r].slot);
      const auto step_back = [&, at = rows[r], is_start = block.is_start](
                                 Lanes lanes, const maths::Recalled<Vector>& step) {
        const CellState<Vector> later = {Lanes(0, lanes.count()).load(dh),
                                         is_start ? 0.0F : lanes.load(dc)};
        const maths::CellGradient<Vector> gradient = maths::backward_step(at, lanes, step, later);
        lanes.store(dc, gradient.c_prev);
        dh += vector_size;
        return gradient.a;
      };
      if (tape_.narrow) {
        for_each_lanes(units, [&, row = narrow[r], d_output = rows[r].d_output](Lanes lanes) {
          row.replace_gates(lanes, step_back(lanes, row.recall(lanes, d_output)));
        });
      } else {
        for_each_lanes(
            units, [&, at = rows[r]](Lanes lanes) { step_back(lanes, maths::recall(at, lanes)); });
      }
    }
  }

 private:
  // A row of `states_` has dc. Beside a narrow tape it also has the last two steps' da as floats.
  [[nodiscard]] float* dc_of(Index direction, Index slot) const {
    return states_.row(direction * job_.sequences.count + slot);
  }
  [[nodiscard]] float* da_of(Index direction, Index slot, Index steps) const {
    return dc_of(direction, slot) + (1 + steps % 2 * 4) * job_.hidden;
  }

  BackwardRecurrence job_;
  Tape tape_;
  Panels panels_;
  Matrix states_;
};

template <class Pass, class Job>
void run_pass(ThreadPool pool, Format format, const Job& job, Buffer& scratch) {
  const Pass pass(pool, format, job, scratch);
  for_each_step(pool, job, pass.panels(), [&](const RunningBatch& batch, Range own_panels) {
    Workspace workspace;
    for_each_block(pass.panels(), own_panels, batch,
                   [&](const Block& block) { pass.step(block, workspace); });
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
