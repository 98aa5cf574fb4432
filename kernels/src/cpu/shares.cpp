#include "cpu/shares.hpp"

namespace gatework::GATEWORK_ISA {

Range slots_of_group(const Sequences& sequences, Index group, Index groups) {
  // A sequence belongs to the group in which its middle token falls.
  const Index tokens = sequences.offsets[sequences.count];
  Range slots;
  Index before = 0;
  for (Index slot = 0; slot < sequences.count && sequences.lengths[slot] > 0; ++slot) {
    const Index owner = (before + sequences.lengths[slot] / 2) * groups / tokens;
    if (owner > group) break;
    if (owner < group) slots.begin = slot + 1;
    slots.end = slot + 1;
    before += sequences.lengths[slot];
  }
  return slots;
}

Division divide_recurrence(Team all, const Recurrence& job, const Panels& panels) {
  const Sequences& sequences = job.sequences;
  const Index tokens = sequences.offsets[sequences.count];
  const Index steps = sequences.lengths[0];
  const Index weights = Index{4} * job.hidden * job.hidden;  // of one direction
  const Team team = all.sized_for(std::max(tokens, 2 * steps) * weights);

  // A multiple of the thread count in tasks, of about 64 sequences so that states stay in cache.
  const Index fewest =
      team.threads % job.directions == 0 ? team.threads / job.directions : team.threads;
  const Index groups = fewest * divide_up(sequences.count, 80 * fewest);
  if (team.threads == 1) return {team, groups};

  // Estimated times in multiply-adds. A step takes at least as long as reading its weights,
  // which costs two rows' arithmetic from the second-level cache and four from beyond it.
  const auto time_of = [&](Index rows, Index share_of_weights) {
    const Index least_rows = share_of_weights * Index{sizeof(float)} > (768 << 10) ? 4 : 2;
    return std::max(rows, least_rows * steps) * share_of_weights;
  };
  const Index by_sequences = time_of(tokens * job.directions / team.threads, weights);
  const Index unit_share =
      weights * job.directions * divide_up(panels.count(), team.threads) / panels.count();
  constexpr Index barrier = 40'000;
  const Index exchange = 64 * panels.depth;  // one row's state, fetched from other cores' caches
  const Index by_units = time_of(tokens, unit_share) + steps * barrier + tokens * exchange;
  return {team, by_units < by_sequences ? 0 : groups};
}

}  // namespace gatework::GATEWORK_ISA
