// The same loop as stepwise.cpp, arranged for the caches. A thread takes its sequences through
// all their steps. Each step goes in blocks: a block's product is followed at once by its cells,
// and what those will read and write comes in from main memory during the product.
#include "cpu/fused_lstm.hpp"

#include "cpu/shares.hpp"
#include "gatework/kernels/maths/lstm_step.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

using maths::CellState;
using maths::Gates;

constexpr Index block_rows = 12 / tile_rows * tile_rows;  // whole tiles
constexpr Index block_columns = 512;

// Some slots and some panels of one direction, at one step.
struct Block {
  Index time;
  Index direction;
  Range slots;
  Range panels;
  bool is_far;  // it is the first to want panels that the second-level cache has lost
};

// A thread's working memory.
struct Desk {
  const float* left[block_rows];
  Prefetches prefetches;
  alignas(64) float sums[block_rows][block_columns + line_size];
};

// Calls visit(block) for each block of one step of a share.
template <class Visit>
GATEWORK_INLINE void for_each_block(const Panels& panels, const Share& share, Index time,
                                    Range slots, Visit visit) {
  // As many panels as stay in the second-level cache while all the slots go by.
  const Index most_panels =
      std::clamp<Index>((64 << 10) / (panels.depth * panel_width), 1, block_columns / panel_width);
  const bool is_large = share.panels.size() * panels.depth * panel_width > 96 << 10;
  const Index per_direction = panels.per_matrix();
  for (Index next = share.panels.begin; next < share.panels.end;) {
    const Index direction = next < per_direction ? 0 : 1;
    const Index first = next - direction * per_direction;
    const Index count = std::min({most_panels, per_direction - first, share.panels.end - next});
    // Blocks are whole tiles, as evenly as they can be.
    const Index parts = divide_up(slots.size(), block_rows);
    for (Index part = 0; part < parts; ++part) {
      const Range tiles = Range{0, divide_up(slots.size(), tile_rows)}.part(part, parts);
      const Range own = {slots.begin + tiles.begin * tile_rows,
                         std::min(slots.begin + tiles.end * tile_rows, slots.end)};
      visit(Block{time, direction, own, {first, first + count}, is_large && part == 0});
    }
    next += count;
  }
}

// desk.sums = the rows in desk.left * the block's panels; or zero, where there are no such rows.
void multiply_block(const Panels& panels, const Block& block, bool is_zero, Desk& desk) {
  const Matrix sums = {desk.sums[0], block.slots.size(), block.panels.size() * panel_width,
                       block_columns + line_size};
  if (is_zero) {
    for (Index r = 0; r < sums.rows; ++r) std::fill_n(sums.row(r), sums.columns, 0.0F);
    return;
  }
  multiply(panels,
           {.left = desk.left,
            .matrix = block.direction,
            .chosen = block.panels,
            .result = sums,
            .is_far = block.is_far},
           desk.prefetches);
}

// Some units of a row that has `parts` runs of all the units.
GATEWORK_INLINE void prefetch_units(const float* row, Index parts, Index hidden, Range units,
                                    Prefetches& prefetches) {
  if (row == nullptr) return;
  if (units.size() == hidden) return prefetches.add(row, parts * hidden);
  for (Index part = 0; part < parts; ++part) {
    prefetches.add(row + part * hidden + units.begin, units.size());
  }
}

Range running_at(const Sequences& sequences, Range slots, Index time) {
  return {slots.begin, slots.begin + running_slots(sequences, slots, time)};
}

// Whether to write the tape past the caches: it is too large to stay there, it has not just been
// read as `projected`, and its rows are whole cache lines.
bool should_stream(const LstmForward& job) {
  const Matrix gates = job.tape.gates;
  return can_stream && gates.rows * gates.columns > (2 << 20) && gates.data != job.projected.data &&
         job.hidden % line_size == 0;
}

class Forward {
 public:
  Forward(Team team, const LstmForward& job, Buffer& scratch)
      : job_(job),
        panels_(pack_gates(team, job.weights, job.hidden)),
        states_(scratch.reserve_matrix(3 * job.directions * job.sequences.count, job.hidden)),
        streams_(should_stream(job)) {}

  [[nodiscard]] const Panels& panels() const { return panels_; }

  void run(const Share& share) const {
    Desk desk;
    for (Index time = 0; time < job_.sequences.lengths[share.slots.begin]; ++time) {
      for_each_block(panels_, share, time, running_at(job_.sequences, share.slots, time),
                     [&](const Block& block) { step(block, desk); });
      share.finish_step();
    }
    if (streams_) finish_streaming();
  }

 private:
  // Tables 0 and 1 take turns to hold h, because a step reads all of the last one's. 2 holds c.
  [[nodiscard]] float* state(Index table, Index direction, Index slot) const {
    return states_.row((table * job_.directions + direction) * job_.sequences.count + slot);
  }

  void step(const Block& block, Desk& desk) const {
    const Index hidden = job_.hidden;
    const Range units = {block.panels.begin * vector_size,
                         std::min(block.panels.end * vector_size, hidden)};
    maths::ForwardRows rows[block_rows];
    desk.prefetches.clear();
    for (Index r = 0; r < block.slots.size(); ++r) {
      const Index slot = block.slots.begin + r;
      const maths::ForwardRows& at = rows[r] =
          maths::rows_of(job_, maths::step_of(job_, slot, block.direction, block.time));
      desk.left[r] = state(block.time % 2, block.direction, slot);
      prefetch_units(at.projected, 4, hidden, units, desk.prefetches);
      if (streams_) continue;
      if (at.gates != at.projected) prefetch_units(at.gates, 4, hidden, units, desk.prefetches);
      for (const float* row : {at.h_prev, at.c_prev, at.output}) {
        prefetch_units(row, 1, hidden, units, desk.prefetches);
      }
    }
    multiply_block(panels_, block, block.time == 0, desk);  // h_prev U

    // Two passes, because the processor overlaps short chains of arithmetic better than long.
    open_gates(block, rows, units, desk);
    if (streams_) {
      update_cells(block, rows, units, desk,
                   [](Lanes lanes) { return StreamingLanes{lanes.first()}; });
    } else {
      update_cells(block, rows, units, desk, [](Lanes lanes) { return lanes; });
    }
  }

  // A panel's sums are its units' four gates, one after another. They are opened in place.
  [[gnu::noinline]] static void open_gates(const Block& block, const maths::ForwardRows* rows,
                                           Range units, Desk& desk) {
    const Index hidden = rows->hidden;
    for (Index r = 0, count = block.slots.size(); r < count; ++r) {
      const float* projected = rows[r].projected;
      float* sums = desk.sums[r];
      for_each_lanes(units, [&](Lanes lanes) {
        const Lanes in_panel(0, lanes.count());
        const Gates<Vector> gate =
            maths::open_gates(maths::load_gates(lanes, projected, hidden) +
                              maths::load_gates(in_panel, sums, lanes.count()));
        maths::store_gates(Lanes(0, vector_size), sums, vector_size, gate);
        sums += panel_width;
      });
    }
  }

  template <class Recorder>
  [[gnu::noinline]] void update_cells(Block block, const maths::ForwardRows* rows, Range units,
                                      const Desk& desk, Recorder recorder) const {
    const Index stride = states_.stride;
    float* h = state(1 - block.time % 2, block.direction, block.slots.begin);
    float* c = state(2, block.direction, block.slots.begin);
    for (Index r = 0; r < block.slots.size(); ++r, h += stride, c += stride) {
      const maths::ForwardRows at = rows[r];
      const float* h_prev = desk.left[r];
      const float* gates = desk.sums[r];
      for_each_lanes(units, [&](Lanes lanes) {
        const CellState<Vector> previous =
            block.time == 0 ? CellState<Vector>{0.0F, 0.0F}
                            : CellState<Vector>{lanes.load(h_prev), lanes.load(c)};
        const CellState<Vector> next = maths::forward_step(
            at, recorder(lanes), maths::load_gates(Lanes(0, vector_size), gates, vector_size),
            previous);
        lanes.store(h, next.h);
        lanes.store(c, next.c);
        gates += panel_width;
      });
    }
  }

  const LstmForward& job_;
  Panels panels_;
  Matrix states_;
  bool streams_;
};

class Backward {
 public:
  Backward(Team team, const LstmBackward& job, Buffer& scratch)
      : job_(job),
        panels_(pack_transposed(team, job.weights, job.directions)),
        dc_(scratch.reserve_matrix(job.directions * job.sequences.count, job.hidden)) {}

  [[nodiscard]] const Panels& panels() const { return panels_; }

  void run(const Share& share) const {
    Desk desk;
    Range continuing = {share.slots.begin, share.slots.begin};
    for (Index time = job_.sequences.lengths[share.slots.begin] - 1; time >= 0; --time) {
      const Range joining = {continuing.end, running_at(job_.sequences, share.slots, time).end};
      for (const bool last_step : {false, true}) {
        for_each_block(panels_, share, time, last_step ? joining : continuing,
                       [&](const Block& block) { step(block, last_step, desk); });
      }
      continuing.end = joining.end;
      share.finish_step();
    }
  }

 private:
  // At a sequence's last step, there is no later one to send anything back.
  void step(const Block& block, bool last_step, Desk& desk) const {
    const Index hidden = job_.hidden;
    const Range units = {block.panels.begin * panel_width,
                         std::min(block.panels.end * panel_width, hidden)};
    const Index to_later_row = (block.direction == 0 ? 1 : -1) * job_.tape.gates.stride;
    maths::BackwardRows rows[block_rows];
    desk.prefetches.clear();
    for (Index r = 0; r < block.slots.size(); ++r) {
      const maths::BackwardRows& at = rows[r] = maths::rows_of(
          job_, maths::step_of(job_, block.slots.begin + r, block.direction, block.time));
      desk.left[r] = last_step ? nullptr : at.gates + to_later_row;
      prefetch_units(at.gates, 4, hidden, units, desk.prefetches);
      prefetch_units(at.c_prev, 1, hidden, units, desk.prefetches);
      prefetch_units(at.d_output, 1, hidden, units, desk.prefetches);
    }
    multiply_block(panels_, block, last_step, desk);  // dh = da_later U^T

    for (Index r = 0; r < block.slots.size(); ++r) {
      const maths::BackwardRows at = rows[r];
      const float* dh = desk.sums[r];
      float* dc = dc_.row(block.direction * job_.sequences.count + block.slots.begin + r);
      for_each_lanes(units, [&](Lanes lanes) {
        const CellState<Vector> later = {Lanes(0, lanes.count()).load(dh),
                                         last_step ? 0.0F : lanes.load(dc)};
        lanes.store(dc, maths::backward_step(at, lanes, maths::recall(at, lanes), later).c_prev);
        dh += vector_size;
      });
    }
  }

  const LstmBackward& job_;
  Panels panels_;
  Matrix dc_;
};

template <class Pass, class Job>
void run_pass(Team team, const Job& job, Buffer& scratch) {
  const Pass pass(team, job, scratch);
  for_each_share(team, job, pass.panels(), [&](const Share& share) { pass.run(share); });
}

}  // namespace

void run_fused(Team team, const LstmForward& job, Buffer& scratch) {
  run_pass<Forward>(team, job, scratch);
}

void run_fused(Team team, const LstmBackward& job, Buffer& scratch) {
  run_pass<Backward>(team, job, scratch);
}

}  // namespace gatework::GATEWORK_ISA
