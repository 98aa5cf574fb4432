// The same loop as stepwise_recurrence.cpp, arranged for the caches. A thread takes its sequences
// through all their steps. Each step goes in blocks: a block's product is followed at once by its
// cells, and what those will read and write comes in from main memory during the product.
// This has what the two passes share; they are in fused_forward.cpp and fused_backward.cpp.
#pragma once

#include "cpu/kernels.hpp"
#include "cpu/narrow_tape.hpp"
#include "cpu/step_blocks.hpp"

namespace gatework::GATEWORK_ISA {

using maths::CellState;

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

}  // namespace gatework::GATEWORK_ISA
