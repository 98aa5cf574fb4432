// How threads divide a recurrence between them.
#pragma once

#include "cpu/panels.hpp"
#include "cpu/team.hpp"
#include "gatework/kernels/recurrence.hpp"

namespace gatework::GATEWORK_ISA {

// Some hidden units of some sequences, for all of their steps.
struct Share {
  Range slots;
  Range panels;  // counted through the first direction's and on into the second's
  bool in_lockstep = false;

  // A step needs all the units of the step before, so threads that share sequences wait here.
  void finish_step() const {
    if (in_lockstep) {
#pragma omp barrier
    }
  }
};

// Either each thread owns whole sequences of one direction and never waits, in `groups` runs of
// slots with equal numbers of tokens; or, with no groups, the threads divide the hidden units.
struct Division {
  Team team;
  Index groups;
};

Division divide_recurrence(Team team, const Recurrence& job, const Panels& panels);
Range slots_of_group(const Sequences& sequences, Index group, Index groups);

template <class Run>
void for_each_share(Team all, const Recurrence& job, const Panels& panels, Run run) {
  const Division division = divide_recurrence(all, job, panels);
  const Range all_panels = {0, panels.count()};
  if (division.groups == 0) {
    return division.team.together([&](int thread, int threads) {
      run(Share{{0, job.sequences.count}, all_panels.part(thread, threads), threads > 1});
    });
  }
  division.team.for_each_task(division.groups * job.directions, [&](Index task) {
    const Range slots = slots_of_group(job.sequences, task / job.directions, division.groups);
    if (slots.size() > 0) run(Share{slots, all_panels.part(task % job.directions, job.directions)});
  });
}

}  // namespace gatework::GATEWORK_ISA
