#include "gatework/nlp/split.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <xxhash.h>

#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

// How many more rows of each class a held-out part may take.
using Quota = std::vector<std::int64_t>;

struct Ticket {
  std::uint64_t draw = 0;  // equal for equal texts
  std::int64_t row = 0;
  std::int32_t label = 0;
};

// Sorting by a seeded hash of the text shuffles the rows and brings equal texts together.
std::vector<Ticket> shuffle(const Corpus& corpus, std::uint64_t seed) {
  std::vector<Ticket> tickets;
  tickets.reserve(corpus.hashes.size());
  for (std::int64_t row = 0; row < corpus.rows.size(); ++row) {
    const std::uint64_t hash = corpus.hashes[row];
    tickets.push_back({XXH64(&hash, sizeof hash, seed), row, corpus.rows.labels[row]});
  }
  std::ranges::sort(tickets, {}, &Ticket::draw);
  return tickets;
}

// Takes the whole group out of the quota, or none of it.
bool take(std::span<const Ticket> group, Quota& quota) {
  bool fits = true;
  for (const Ticket& ticket : group) {
    if (--quota[ticket.label] < 0) fits = false;
  }
  if (!fits) {
    for (const Ticket& ticket : group) ++quota[ticket.label];
  }
  return fits;
}

}  // namespace

CorpusSplit split_corpus(const Corpus& corpus, const SplitOptions& options) {
  const auto [valid_fraction, test_fraction, seed] = options;
  const bool possible =
      valid_fraction >= 0 && test_fraction >= 0 && valid_fraction + test_fraction < 1;
  if (!possible) {
    throw Error(fmt::format(
        "--valid-fraction {} and --test-fraction {} must be 0 or more, and add up to less than 1",
        valid_fraction, test_fraction));
  }

  Quota sizes(corpus.classes.size());
  for (const std::int32_t label : corpus.rows.labels) ++sizes[label];
  Quota test;
  Quota valid;
  for (const std::int64_t size : sizes) {
    const std::int64_t spare = std::max<std::int64_t>(size - 1, 0);
    test.push_back(std::min<std::int64_t>(std::llround(test_fraction * size), spare));
    valid.push_back(
        std::min<std::int64_t>(std::llround(valid_fraction * size), spare - test.back()));
  }

  CorpusSplit split;
  const std::vector<Ticket> tickets = shuffle(corpus, seed);
  for (auto first = tickets.begin(); first != tickets.end();) {
    const auto end = std::ranges::upper_bound(first, tickets.end(), first->draw, {}, &Ticket::draw);
    const std::span<const Ticket> group(first, end);
    auto& part = take(group, test) ? split.test : take(group, valid) ? split.valid : split.train;
    for (const Ticket& ticket : group) part.push_back(ticket.row);
    first = end;
  }
  for (auto* part : {&split.train, &split.valid, &split.test}) std::ranges::sort(*part);
  return split;
}

}  // namespace gatework
