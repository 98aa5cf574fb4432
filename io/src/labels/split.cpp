#include "gatework/io/split.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>

#include <fmt/core.h>
#include <xxhash.h>

#include "gatework/core/large_vector.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

// A number of rows for each class.
using Quota = std::vector<std::int64_t>;

struct Ticket {
  std::uint64_t draw = 0;  // equal for rows that must stay together
  std::int64_t row = 0;
  std::int32_t label = 0;
};

// For each row, the lowest hash among the rows that it is tied to, by contents or by group.
LargeVector<std::uint64_t> find_ties(const LabelledRows& rows) {
  if (std::ranges::all_of(rows.groups, std::logical_not())) return {std::from_range, rows.hashes};
  auto parent = std::views::iota(std::int64_t{0}, rows.size()) | std::ranges::to<std::vector>();
  const auto root_of = [&parent](std::int64_t row) {
    while (parent[row] != row) row = parent[row] = parent[parent[row]];
    return row;
  };
  for (const auto* keys : {&rows.hashes, &rows.groups}) {
    std::unordered_map<std::uint64_t, std::int64_t> first_row;
    for (std::int64_t row = 0; row < rows.size(); ++row) {
      if (keys == &rows.groups && rows.groups[row] == 0) continue;
      std::int64_t low = root_of(first_row.try_emplace((*keys)[row], row).first->second);
      std::int64_t high = root_of(row);
      if (rows.hashes[high] < rows.hashes[low]) std::swap(low, high);
      parent[high] = low;
    }
  }
  LargeVector<std::uint64_t> ties(rows.size());
  for (std::int64_t row = 0; row < rows.size(); ++row) ties[row] = rows.hashes[root_of(row)];
  return ties;
}

// Sorting by a seeded hash shuffles the rows and brings tied ones together.
std::vector<Ticket> shuffle(const LabelledRows& rows, std::span<const std::uint64_t> ties,
                            std::uint64_t seed) {
  std::vector<Ticket> tickets;
  tickets.reserve(rows.size());
  for (const std::uint64_t tie : ties) {
    const std::int64_t row = std::ssize(tickets);
    tickets.push_back({XXH64(&tie, sizeof tie, seed), row, rows.labels[row]});
  }
  std::ranges::sort(tickets, {}, &Ticket::draw);
  return tickets;
}

// Rows that must stay together.
using Group = std::span<const Ticket>;

std::vector<std::int64_t> rows_of(std::span<const Group> groups) {
  auto rows = groups | std::views::join | std::views::transform(&Ticket::row) |
              std::ranges::to<std::vector>();
  std::ranges::sort(rows);
  return rows;
}

// The validation rows or the test rows. `spare` is what each class has left beyond one row.
class SplitPart {
 public:
  SplitPart(double fraction, const Quota& class_sizes) : has_class_(class_sizes.size()) {
    for (const std::int64_t size : class_sizes) {
      lacks_.push_back(std::llround(fraction * size));
      if (fraction > 0) intended_rows_ += std::max<std::int64_t>(lacks_.back(), 1);
    }
  }

  // Takes the group if that brings the part nearer to what it lacks, by the sum of squares.
  bool take_if_nearer(Group group, Quota& spare) {
    std::int64_t gain = 0;
    for (const Ticket& ticket : group) gain += 2 * lacks_[ticket.label]-- - 1;
    if (gain > 0 && take(group, spare, 0)) return true;
    for (const Ticket& ticket : group) ++lacks_[ticket.label];
    return false;
  }

  // For each class that it has no row of, takes the smallest group of `train` that has one, unless
  // that is larger than the whole part should be.
  void take_absent_classes(std::vector<Group>& train, Quota& spare) {
    const auto is_absent = [this](const Ticket& ticket) { return !has_class_[ticket.label]; };
    std::vector<Group*> offers;
    for (Group& group : train) {
      if (std::ssize(group) <= intended_rows_ && std::ranges::any_of(group, is_absent)) {
        offers.push_back(&group);
      }
    }
    std::ranges::stable_sort(offers, {}, [](const Group* group) { return group->size(); });
    for (Group* group : offers) {
      if (std::ranges::any_of(*group, is_absent) && take(*group, spare, 1)) *group = {};
    }
  }

  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

 private:
  // Refuses if a class of the group would have fewer spare rows than `least_spare`.
  bool take(Group group, Quota& spare, std::int64_t least_spare) {
    bool fits = true;
    for (const Ticket& ticket : group) {
      if (--spare[ticket.label] < least_spare) fits = false;
    }
    if (!fits) {
      for (const Ticket& ticket : group) ++spare[ticket.label];
      return false;
    }
    for (const Ticket& ticket : group) has_class_[ticket.label] = true;
    groups_.push_back(group);
    return true;
  }

  Quota lacks_;
  std::int64_t intended_rows_ = 0;
  std::vector<bool> has_class_;
  std::vector<Group> groups_;
};

}  // namespace

void SplitOptions::check() const {
  const bool possible =
      valid_fraction >= 0 && test_fraction >= 0 && valid_fraction + test_fraction < 1;
  if (!possible) {
    throw Error(fmt::format("{} and {} must be 0 or more, and add up to less than 1",
                            setting::valid_fraction.with(fmt::format("{}", valid_fraction)),
                            setting::test_fraction.with(fmt::format("{}", test_fraction))));
  }
}

SplitOptions split_options(const DataSources& sources, SplitOptions recipe) {
  return {sources.valid.empty() ? sources.valid_fraction.value_or(recipe.valid_fraction) : 0,
          sources.test.empty() ? sources.test_fraction.value_or(recipe.test_fraction) : 0,
          recipe.seed};
}

Split split_by_class(const LabelledRows& rows, const SplitOptions& options) {
  const auto [valid_fraction, test_fraction, seed, by_groups] = options;
  options.check();

  Quota spare(rows.classes.size());
  for (const std::int32_t label : rows.labels) ++spare[label];
  SplitPart test(test_fraction, spare);
  SplitPart valid(valid_fraction, spare);
  for (std::int64_t& size : spare) --size;

  const std::vector<Ticket> tickets = shuffle(
      rows, by_groups ? std::span<const std::uint64_t>(find_ties(rows)) : rows.hashes, seed);
  std::vector<Group> train;
  const auto are_tied = [](const Ticket& a, const Ticket& b) { return a.draw == b.draw; };
  for (const Group group : tickets | std::views::chunk_by(are_tied)) {
    if (!test.take_if_nearer(group, spare) && !valid.take_if_nearer(group, spare)) {
      train.push_back(group);
    }
  }
  test.take_absent_classes(train, spare);
  valid.take_absent_classes(train, spare);
  return {rows_of(train), rows_of(valid.groups()), rows_of(test.groups())};
}

Split split_and_check(const LabelledRows& rows, const SplitOptions& options,
                      const std::string& split_by, std::string_view noun) {
  Split split = split_by_class(rows, options);
  const auto check = [&](std::span<const std::int64_t> own, double fraction, const char* part) {
    if (fraction == 0) return;
    const bool is_grouped = !split_by.empty();
    if (is_grouped && own.empty()) {
      throw Error(fmt::format(
          "{}: its groups are too few or too large to give any {} rows while every class "
          "keeps training rows; hold out a larger fraction, or choose a column with more values",
          setting::split_by.with(excerpt(split_by)), part));
    }
    std::vector<std::string> absent(std::from_range, rows.classes);
    for (const std::int64_t row : own) absent[rows.labels[row]].clear();
    std::erase(absent, "");
    if (absent.empty()) return;
    split.warnings.push_back(
        fmt::format("with {}, no {} row has the label {}",
                    is_grouped ? "whole groups on one side"
                               : fmt::format("too few distinct {}s to spare one", noun),
                    part, excerpts(absent)));
  };
  check(split.test, options.test_fraction, "test");
  check(split.valid, options.valid_fraction, "validation");
  return split;
}

}  // namespace gatework
