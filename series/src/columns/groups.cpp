#include "columns/groups.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/io/printable.hpp"
#include "gatework/io/vocabulary.hpp"

namespace gatework {

std::vector<RowGroup> group_rows(const Frame& frame, const Grouping& how) {
  std::vector<RowGroup> groups;
  Vocabulary names;
  Index earlier_groups = 0;
  Index file = 0;
  for (Index row = 0; row < frame.rows(); ++row) {
    if (frame.is_blank(row) && !how.keeps_blank_rows) continue;
    if (how.by_file && frame.file_number(row) != file) {
      file = frame.file_number(row);
      names = {};
      earlier_groups = std::ssize(groups);
    }
    const std::string_view name = how.column ? frame.cell(*how.column, row) : "";
    if (how.column && name.empty()) {
      frame.fail(
          row,
          fmt::format("the column {} is blank, so this row is in no series; name one on every row",
                      excerpt(frame.names()[*how.column])));
    }
    const Index number = earlier_groups + names.add(name);
    if (number == std::ssize(groups)) groups.push_back({std::string(name)});
    groups[number].rows.push_back(row);
  }
  return groups;
}

bool sort_by_time(std::span<RowGroup> groups, const Times& times) {
  if (times.values.empty()) return false;
  const auto time_of = [&times](Index row) { return times.values[row]; };
  bool has_moved = false;
  for (RowGroup& group : groups) {
    if (std::ranges::is_sorted(group.rows, {}, time_of)) continue;
    std::ranges::stable_sort(group.rows, {}, time_of);
    has_moved = true;
  }
  return has_moved;
}

}  // namespace gatework
