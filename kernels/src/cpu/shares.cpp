#include "cpu/shares.hpp"

namespace gatework::GATEWORK_ISA {

Division divide_recurrence(Team all, const Recurrence& job, const Panels& panels) {
  const Sequences& sequences = job.sequences;
  const Index tokens = sequences.offsets[sequences.count];
  const Index steps = sequences.lengths[0];
  const Index weights = panels.format.words(Index{4} * job.hidden * job.hidden);  // a direction's
  const Team team = all.sized_for(std::max(tokens, 2 * steps) * weights);
  if (team.threads == 1) return {team, false};

  // Estimated times in multiply-adds of words. A step takes at least as long as reading its
  // weights, which costs two rows' arithmetic from the second-level cache and six from beyond it.
  const auto time_of = [&](Index rows, Index share_of_weights) {
    const Index least_rows = share_of_weights * sizeof(float) <= 768 << 10 ? 2 : 6;
    return std::max(rows, least_rows * steps) * share_of_weights;
  };
  const Index by_sequences = time_of(tokens * job.directions / team.threads, weights);
  const Index unit_share =
      weights * job.directions * divide_up(panels.count(), team.threads) / panels.count();
  constexpr Index barrier = 40'000;
  const Index exchange = 64 * panels.depth;  // one row's state, fetched from other cores' caches
  const Index by_units = time_of(tokens, unit_share) + steps * barrier + tokens * exchange;
  return {team, by_units < by_sequences};
}

}  // namespace gatework::GATEWORK_ISA
