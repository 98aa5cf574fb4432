// Sums of a matrix's rows: of a group of them, or of them all.
#pragma once

#include "cpu/lanes.hpp"

namespace gatework::GATEWORK_ISA {

// One group's sum, in a register.
inline void sum_narrow_rows(ConstMatrix from, const RowGroups& groups, Index group, Matrix to) {
  const Lanes lanes(0, to.columns);
  Vector sum(0.0F);
  for (Index member = groups.starts[group]; member < groups.starts[group + 1]; ++member) {
    sum = maths::multiply_add(Vector(groups.weight(member)),
                              lanes.load(from.row(groups.members[member])), sum);
  }
  lanes.store(to.row(group), sum);
}

// The same, a whole row at a time.
template <class T>
void sum_wide_rows(MatrixView<const T> from, const RowGroups& groups, Index group, Matrix to) {
  const Range members = {groups.starts[group], groups.starts[group + 1]};
  float* sum = to.row(group);
  if (members.size() == 0) std::fill_n(sum, to.columns, 0.0F);
  for (Index member = members.begin; member < members.end; ++member) {
    const bool first = member == members.begin;
    const Vector weight(groups.weight(member));
    const T* row = from.row(groups.members[member]);
    const T* next_row = from.row(groups.members[std::min(member + 1, groups.size - 1)]);
    const float* next_sum = to.row(std::min(group + 1, to.rows - 1));
    for_each_lanes({0, to.columns}, [&](Lanes lanes) {
      lanes.prefetch(next_row);
      if (first) lanes.prefetch(next_sum);
      const Vector so_far = first ? Vector(0.0F) : lanes.load(sum);
      lanes.store(sum, maths::multiply_add(weight, lanes.load(row), so_far));
    });
  }
}

// A run of rows at a time, so that a long sum does not swallow its last terms.
template <class T>
void add_all_rows(MatrixView<const T> from, float* sums) {
  constexpr Index run = 32;
  for (Index first = 0; first < from.rows; first += run) {
    for_each_lanes({0, from.columns}, [=](Lanes lanes) {
      Vector sum(0.0F);
      for (Index row = first; row < std::min(first + run, from.rows); ++row) {
        sum += lanes.load(from.row(row));
      }
      lanes.store(sums, lanes.load(sums) + sum);
    });
  }
}

}  // namespace gatework::GATEWORK_ISA
