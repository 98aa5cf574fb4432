// How threads divide a recurrence between them.
#pragma once

#include "cpu/crew.hpp"
#include "cpu/panels.hpp"
#include "cpu/team.hpp"

namespace gatework::GATEWORK_ISA {

// Either a thread takes whole sequences of one direction, and never waits for another; or the
// threads divide the hidden units of all the sequences, and go in lockstep.
struct Division {
  Team team;
  bool by_units;
};

Division divide_recurrence(Team all, const Recurrence& job, const Panels& panels);

// Whether so many panels are more than the second-level cache keeps from step to step.
GATEWORK_INLINE bool is_large(const Panels& panels, Range share) {
  return share.size() * panels.floats_each() > 96 << 10;
}

// Calls step(crew, share) until every sequence has had all its steps. A share is some panels,
// counted through the first direction's and on into the second's.
template <class Step>
void for_each_step(Team all, const Recurrence& job, const Panels& panels, Step step) {
  const Division division = divide_recurrence(all, job, panels);
  const Index tokens = job.sequences.offsets[job.sequences.count];
  const Range all_panels = {0, panels.count()};
  Queue queues[2];
  division.team.together([&](int thread, int threads) {
    if (division.by_units) {
      Queue own;
      for (Crew crew(job.sequences, own, tokens + 1, Crew::most_rows); crew.advance();) {
        step(crew, all_panels.part(thread, threads));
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
      const Range share = all_panels.part(direction, job.directions);
      const Index rows = is_large(panels, share) ? Crew::most_rows : 24;
      for (bool took_any = true; took_any;) {
        Crew crew(job.sequences, queues[direction], budget, rows);
        for (took_any = false; crew.advance(); took_any = true) step(crew, share);
      }
    }
    finish_streaming();
  });
}

}  // namespace gatework::GATEWORK_ISA
