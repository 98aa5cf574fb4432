#include "gatework/nlp/split.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <unordered_map>

#include <fmt/core.h>
#include <xxhash.h>

#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

// A number of rows for each class.
using Quota = std::vector<std::int64_t>;

struct Ticket {
  std::uint64_t draw = 0;  // equal for rows that must stay together
  std::int64_t row = 0;
  std::int32_t label = 0;
};

// For each row, the lowest hash among the rows that it is tied to, by text or by group.
LargeVector<std::uint64_t> find_ties(const Corpus& corpus) {
  if (std::ranges::all_of(corpus.groups, std::logical_not())) return corpus.hashes;
  std::vector<std::int64_t> parent = all_rows(corpus);
  const auto root_of = [&parent](std::int64_t row) {
    while (parent[row] != row) row = parent[row] = parent[parent[row]];
    return row;
  };
  for (const auto* keys : {&corpus.hashes, &corpus.groups}) {
    std::unordered_map<std::uint64_t, std::int64_t> first_row;
    for (std::int64_t row = 0; row < corpus.size(); ++row) {
      if (keys == &corpus.groups && corpus.groups[row] == 0) continue;
      std::int64_t low = root_of(first_row.try_emplace((*keys)[row], row).first->second);
      std::int64_t high = root_of(row);
      if (corpus.hashes[high] < corpus.hashes[low]) std::swap(low, high);
      parent[high] = low;
    }
  }
  LargeVector<std::uint64_t> ties(corpus.size());
  for (std::int64_t row = 0; row < corpus.size(); ++row) ties[row] = corpus.hashes[root_of(row)];
  return ties;
}

// Sorting by a seeded hash shuffles the rows and brings tied ones together.
std::vector<Ticket> shuffle(const Corpus& corpus, std::span<const std::uint64_t> ties,
                            std::uint64_t seed) {
  std::vector<Ticket> tickets;
  tickets.reserve(corpus.size());
  for (const std::uint64_t tie : ties) {
    const std::int64_t row = std::ssize(tickets);
    tickets.push_back({XXH64(&tie, sizeof tie, seed), row, corpus.labels[row]});
  }
  std::ranges::sort(tickets, {}, &Ticket::draw);
  return tickets;
}

// Takes a whole group if that brings the part nearer to what it `lacks`, by the sum of squares, and
// no class runs out of `spare` rows.
bool take(std::span<const Ticket> group, Quota& lacks, Quota& spare) {
  std::int64_t gain = 0;
  bool fits = true;
  for (const Ticket& ticket : group) {
    gain += 2 * lacks[ticket.label]-- - 1;
    if (--spare[ticket.label] < 0) fits = false;
  }
  if (fits && gain > 0) return true;
  for (const Ticket& ticket : group) {
    ++lacks[ticket.label];
    ++spare[ticket.label];
  }
  return false;
}

}  // namespace

CorpusSplit split_corpus(const Corpus& corpus, const SplitOptions& options) {
  const auto [valid_fraction, test_fraction, seed, by_groups] = options;
  const bool possible =
      valid_fraction >= 0 && test_fraction >= 0 && valid_fraction + test_fraction < 1;
  if (!possible) {
    throw Error(fmt::format(
        "--valid-fraction {} and --test-fraction {} must be 0 or more, and add up to less than 1",
        valid_fraction, test_fraction));
  }

  Quota spare(corpus.classes.size());
  for (const std::int32_t label : corpus.labels) ++spare[label];
  Quota test;
  Quota valid;
  for (std::int64_t& size : spare) {
    test.push_back(std::llround(test_fraction * size));
    valid.push_back(std::llround(valid_fraction * size));
    --size;
  }

  CorpusSplit split;
  const std::vector<Ticket> tickets =
      shuffle(corpus, by_groups ? find_ties(corpus) : corpus.hashes, seed);
  for (auto first = tickets.begin(); first != tickets.end();) {
    const auto end = std::ranges::upper_bound(first, tickets.end(), first->draw, {}, &Ticket::draw);
    const std::span<const Ticket> group(first, end);
    auto& part = take(group, test, spare)    ? split.test
                 : take(group, valid, spare) ? split.valid
                                             : split.train;
    for (const Ticket& ticket : group) part.push_back(ticket.row);
    first = end;
  }
  for (auto* part : {&split.train, &split.valid, &split.test}) std::ranges::sort(*part);
  return split;
}

}  // namespace gatework
