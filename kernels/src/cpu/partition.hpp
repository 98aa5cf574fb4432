// How threads divide a recurrence between them.
#pragma once

#include "cpu/panels.hpp"
#include "cpu/running_batch.hpp"
#include "cpu/thread_pool.hpp"

namespace gatework::GATEWORK_ISA {

constexpr Index rows_for_cached_weights = 24;  // at a step, where the weights stay in cache

// Either a thread takes whole sequences of one direction, and never waits for another; or the
// threads divide the hidden units of all the sequences, and go in lockstep.
struct Partition {
  ThreadPool pool;
  bool by_units;
};

inline Partition partition_recurrence(ThreadPool all, const Recurrence& job, const Panels& panels) {
  const Sequences& sequences = job.sequences;
  const Index tokens = sequences.offsets[sequences.count];
  const Index steps = sequences.lengths[0];
  const Index weights = panels.format.words(panels.depth * panels.columns);  // a direction's
  const ThreadPool pool = all.sized_for(std::max(tokens, 2 * steps) * weights);
  if (pool.threads == 1) return {pool, false};

  // Estimated times in multiply-adds of words. A step takes at least as long as reading its
  // weights, which costs two rows' arithmetic from the second-level cache and six from beyond it.
  const auto time_of = [&](Index rows, Index own_weights) {
    const Index least_rows = own_weights * sizeof(float) <= l2_usable_bytes ? 2 : 6;
    return std::max(rows, least_rows * steps) * own_weights;
  };
  const Index by_sequences = time_of(tokens * job.directions / pool.threads, weights);
  const Index most_panels =
      divide_up(panels.count(), pool.threads * panels.together) * panels.together;
  const Index unit_weights = weights * job.directions * most_panels / panels.count();
  constexpr Index barrier = 40'000;
  const Index exchange = 64 * panels.depth;  // one row's state, fetched from other cores' caches
  const Index by_units = time_of(tokens, unit_weights) + steps * barrier + tokens * exchange;
  return {pool, by_units < by_sequences};
}

// Whether so many panels are more than the second-level cache keeps from step to step.
GATEWORK_INLINE bool is_large(const Panels& panels, Range own_panels) {
  return own_panels.size() * panels.floats_each() > l2_resident_floats;
}

// Calls step(batch, own_panels) until every sequence has had all its steps. The panels are
// counted through the first direction's and on into the second's.
template <class Step>
void for_each_step(ThreadPool all, const Recurrence& job, const Panels& panels, Step step) {
  const Partition partition = partition_recurrence(all, job, panels);
  const Index tokens = job.sequences.offsets[job.sequences.count];
  WorkQueue queues[2];
  partition.pool.parallel_region([&](int thread, int threads) {
    if (partition.by_units) {
      WorkQueue own;
      for (RunningBatch batch(job.sequences, own, tokens + 1, RunningBatch::most_rows);
           batch.advance();) {
        step(batch, panels.part(thread, threads));
        // A step needs all the units of the step before.
        if (threads > 1) {
#pragma omp barrier
        }
      }
      return finish_streaming();
    }
    // A thread that has done its part takes more, of either direction, from the slower ones.
    const Index budget = std::min(divide_up(tokens * job.directions, threads), tokens + 1);
    for (int turn = 0; turn < job.directions; ++turn) {
      const int direction = (thread + turn) % job.directions;
      const Range own_panels = panels.part(direction, job.directions);
      const Index rows =
          is_large(panels, own_panels) ? RunningBatch::most_rows : rows_for_cached_weights;
      for (bool took_any = true; took_any;) {
        RunningBatch batch(job.sequences, queues[direction], budget, rows);
        for (took_any = false; batch.advance(); took_any = true) step(batch, own_panels);
      }
    }
    finish_streaming();
  });
}

}  // namespace gatework::GATEWORK_ISA
