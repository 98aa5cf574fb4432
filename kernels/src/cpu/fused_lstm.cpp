// The same loop as stepwise.cpp, arranged for the caches. A thread takes its sequences through
// all their steps, and each tile of h_prev U goes through the cell while it is still at hand.
#include "cpu/fused_lstm.hpp"

#include "cpu/shares.hpp"
#include "gatework/kernels/maths/lstm_step.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

using maths::CellState;
using maths::Gates;

// One step of one direction, for the slots in a tile and the units in a panel.
struct Work {
  Index time;
  Index direction;
  Range slots;
  Index first_unit;
  const float* panel;
};

// Calls visit(work) for each tile of one step. Odd steps take the panels in reverse, so that each
// step begins with the weights that the last one left in cache.
template <class Visit>
GATEWORK_INLINE void for_each_work(const Recurrence& job, const Panels& panels, Range chosen,
                                   Index units_in_panel, Index time, Range slots, Visit visit) {
  const Index per_direction = panels.count / job.directions;
  for (Index turn = 0; turn < chosen.size(); ++turn) {
    const Index panel = time % 2 == 0 ? chosen.begin + turn : chosen.end - 1 - turn;
    const Index direction = panel < per_direction ? 0 : 1;
    const Index first_unit = (panel - direction * per_direction) * units_in_panel;
    for_each_tile(slots, [&](Range part) {
      visit(Work{time, direction, part, first_unit, panels[panel]});
    });
  }
}

class Forward {
 public:
  Forward(Team team, const LstmForward& job, Buffer& scratch)
      : job_(job),
        panels_(pack_gates(team, job.weights, job.hidden)),
        states_(scratch.reserve_matrix(3 * job.directions * job.sequences.count, job.hidden)) {}

  [[nodiscard]] const Panels& panels() const { return panels_; }

  void run(const Share& share) const {
    Tile tile;
    for (Index time = 0; time < job_.sequences.lengths[share.slots.begin]; ++time) {
      const Range running = {share.slots.begin,
                             share.slots.begin + running_slots(job_.sequences, share.slots, time)};
      for_each_work(job_, panels_, share.panels, vector_size, time, running,
                    [&](const Work& work) { step(work, tile); });
      share.finish_step();
    }
  }

 private:
  // Tables 0 and 1 take turns to hold h, because a step reads all of the last one's. 2 holds c.
  [[nodiscard]] float* state(Index table, Index direction, Index slot) const {
    return states_.row((table * job_.directions + direction) * job_.sequences.count + slot);
  }

  GATEWORK_INLINE void step(const Work& work, Tile& tile) const {
    const Index hidden = job_.hidden;
    const bool first_step = work.time == 0;
    maths::ForwardRows rows[tile_rows];
    tile.rows = work.slots.size();
    for (Index r = 0; r < tile.rows; ++r) {
      const Index slot = work.slots.begin + r;
      rows[r] = maths::rows_of(job_, {slot, work.direction, work.time});
      tile.left[r] = state(work.time % 2, work.direction, slot);
      prefetch(rows[r], work.first_unit, tile.prefetches);
    }
    multiply_rows(tile, work.panel, first_step ? 0 : hidden);  // h_prev U

    // Two passes, because the processor overlaps short chains of arithmetic better than long.
    const Lanes units(work.first_unit, hidden);
    Gates<Vector> gates[tile_rows];
    for (Index r = 0; r < tile.rows; ++r) {
      const auto& [i, f, g, o] = tile.sums[r];
      gates[r] = maths::open_gates(maths::load_gates(units, rows[r].projected, hidden) +
                                   Gates<Vector>{i, f, g, o});
    }
    for (Index r = 0; r < tile.rows; ++r) {
      const Index slot = work.slots.begin + r;
      float* c = state(2, work.direction, slot);
      const CellState<Vector> previous =
          first_step ? CellState<Vector>{0.0F, 0.0F}
                     : CellState<Vector>{units.load(tile.left[r]), units.load(c)};
      const CellState<Vector> next = maths::forward_step(rows[r], units, gates[r], previous);
      units.store(state(1 - work.time % 2, work.direction, slot), next.h);
      units.store(c, next.c);
    }
  }

  GATEWORK_INLINE static void prefetch(const maths::ForwardRows& rows, Index unit,
                                       Prefetches& list) {
    for (Index gate = 0; gate < 4; ++gate) list.add(rows.projected + gate * rows.hidden + unit);
    if (rows.output != nullptr) list.add(rows.output + unit);
    if (rows.gates == nullptr) return;
    list.add(rows.h_prev + unit);
    list.add(rows.c_prev + unit);
    if (rows.gates == rows.projected) return;
    for (Index gate = 0; gate < 4; ++gate) list.add(rows.gates + gate * rows.hidden + unit);
  }

  const LstmForward& job_;
  Panels panels_;
  Matrix states_;
};

class Backward {
 public:
  Backward(Team team, const LstmBackward& job, Buffer& scratch)
      : job_(job),
        panels_(pack_transposed(team, job.weights, job.directions)),
        dc_(scratch.reserve_matrix(job.directions * job.sequences.count, job.hidden)) {}

  [[nodiscard]] const Panels& panels() const { return panels_; }

  void run(const Share& share) const {
    Tile tile;
    Range continuing = {share.slots.begin, share.slots.begin};
    for (Index time = job_.sequences.lengths[share.slots.begin] - 1; time >= 0; --time) {
      const Range joining = {continuing.end,
                             share.slots.begin + running_slots(job_.sequences, share.slots, time)};
      for (const bool last_step : {false, true}) {
        for_each_work(job_, panels_, share.panels, panel_width, time,
                      last_step ? joining : continuing,
                      [&](const Work& work) { step(work, last_step, tile); });
      }
      continuing.end = joining.end;
      share.finish_step();
    }
  }

 private:
  // At a sequence's last step, there is no later one to send anything back.
  GATEWORK_INLINE void step(const Work& work, bool last_step, Tile& tile) const {
    const Index hidden = job_.hidden;
    const Index width = std::min(panel_width, hidden - work.first_unit);
    const Index to_later_row = (work.direction == 0 ? 1 : -1) * job_.tape.gates.stride;
    maths::BackwardRows rows[tile_rows];
    tile.rows = work.slots.size();
    for (Index r = 0; r < tile.rows; ++r) {
      rows[r] = maths::rows_of(job_, {work.slots.begin + r, work.direction, work.time});
      tile.left[r] = last_step ? nullptr : rows[r].gates + to_later_row;
      for (Index gate = 0; gate < 4; ++gate) {
        tile.prefetches.add(rows[r].gates + gate * hidden + work.first_unit, width);
      }
      tile.prefetches.add(rows[r].c_prev + work.first_unit, width);
      if (rows[r].d_output != nullptr) {
        tile.prefetches.add(rows[r].d_output + work.first_unit, width);
      }
    }
    multiply_rows(tile, work.panel, last_step ? 0 : 4 * hidden);  // dh = da_later U^T

    for (Index r = 0; r < tile.rows; ++r) {
      float* dc = dc_.row(work.direction * job_.sequences.count + work.slots.begin + r);
      for (Index v = 0; v * vector_size < width; ++v) {
        const Lanes units(work.first_unit + v * vector_size, hidden);
        const CellState<Vector> later = {tile.sums[r][v], last_step ? 0.0F : units.load(dc)};
        units.store(dc, maths::backward_step(rows[r], units, later).c_prev);
      }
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
