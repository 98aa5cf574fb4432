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

// Either each task is a run of slots in one direction, which never waits for another; or, with
// no rounds, the threads divide the hidden units and go in lockstep.
struct Division {
  Team team;
  Index groups;  // runs of slots in each round, with equal numbers of tokens
  Index rounds;
  bool tapered;  // each round takes half of what is left, so threads of unequal speed end together
};

Division divide_recurrence(Team all, const Recurrence& job, const Panels& panels);
Range slots_of_group(const Sequences& sequences, const Division& division, Index group);

template <class Run>
void for_each_share(Team all, const Recurrence& job, const Panels& panels, Run run) {
  const Division division = divide_recurrence(all, job, panels);
  const Range all_panels = {0, panels.count()};
  if (division.rounds == 0) {
    return division.team.together([&](int thread, int threads) {
      run(Share{{0, job.sequences.count}, all_panels.part(thread, threads), threads > 1});
    });
  }
  division.team.for_each_task(division.rounds * division.groups * job.directions, [&](Index task) {
    const Range slots = slots_of_group(job.sequences, division, task / job.directions);
    if (slots.size() > 0) run(Share{slots, all_panels.part(task % job.directions, job.directions)});
  });
}

}  // namespace gatework::GATEWORK_ISA
