// Gathers a frame's rows into series, each in the order of time.
#pragma once

#include "gatework/series/times.hpp"

namespace gatework {

struct RowGroup {
  std::string name;  // empty if there is no column for it
  std::vector<Index> rows;
};

// In the order in which they are first met, without blank rows unless `keeps_blank_rows`. With
// `by_file`, one name in two files is two groups.
struct Grouping {
  std::optional<Index> column;
  bool by_file = false;
  bool keeps_blank_rows = false;
};

std::vector<RowGroup> group_rows(const Frame& frame, const Grouping& how);

// Rows with the same time keep their order. Returns whether any row has moved.
bool sort_by_time(std::span<RowGroup> groups, const Times& times);

}  // namespace gatework
