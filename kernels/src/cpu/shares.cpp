#include "cpu/shares.hpp"

#include <bit>

namespace gatework::GATEWORK_ISA {

namespace {

// How many tokens come before a group, longest sequences first.
Index tokens_before(Index group, const Division& division, Index tokens) {
  const auto before_round = [&](Index round) {
    if (round >= division.rounds) return tokens;
    return division.tapered ? tokens - (tokens >> round) : tokens * round / division.rounds;
  };
  const Index round = group / division.groups;
  const Range whole_round = {before_round(round), before_round(round + 1)};
  return whole_round.part(group % division.groups, division.groups).begin;
}

}  // namespace

// A sequence belongs to the group in which its middle token falls.
Range slots_of_group(const Sequences& sequences, const Division& division, Index group) {
  const Index tokens = sequences.offsets[sequences.count];
  const Range own = {tokens_before(group, division, tokens),
                     tokens_before(group + 1, division, tokens)};
  Range slots;
  Index before = 0;
  for (Index slot = 0; slot < sequences.count && sequences.lengths[slot] > 0; ++slot) {
    const Index middle = before + sequences.lengths[slot] / 2;
    if (middle >= own.end) break;
    if (middle < own.begin) slots.begin = slot + 1;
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

  const auto fits_cache = [](Index floats) { return floats * sizeof(float) <= 768 << 10; };

  // A round has a multiple of the thread count in tasks. Few sequences a task are as quick as
  // many only if the weights stay in cache; very many, and their states do not.
  Division division = {team,
                       team.threads / (team.threads % job.directions == 0 ? job.directions : 1)};
  const Index each = sequences.count / division.groups;
  division.tapered = team.threads > 1 && fits_cache(weights) && each <= 256;
  division.rounds = division.tapered ? std::max<Index>(1, std::bit_width(std::uint64_t(each / 16)))
                                     : divide_up(each + 1, 96);
  if (team.threads == 1) return division;

  // Estimated times in multiply-adds. A step takes at least as long as reading its weights,
  // which costs two rows' arithmetic from the second-level cache and six from beyond it.
  const auto time_of = [&](Index rows, Index share_of_weights) {
    const Index least_rows = fits_cache(share_of_weights) ? 2 : 6;
    return std::max(rows, least_rows * steps) * share_of_weights;
  };
  const Index by_sequences = time_of(tokens * job.directions / team.threads, weights);
  const Index unit_share =
      weights * job.directions * divide_up(panels.count(), team.threads) / panels.count();
  constexpr Index barrier = 40'000;
  const Index exchange = 64 * panels.depth;  // one row's state, fetched from other cores' caches
  const Index by_units = time_of(tokens, unit_share) + steps * barrier + tokens * exchange;
  if (by_units < by_sequences) division.rounds = 0;
  return division;
}

}  // namespace gatework::GATEWORK_ISA
