#include "cpu/panels.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

// Calls fill(index, panel) for each panel, unless the copy is still fresh.
template <class Fill>
Panels refresh(Team team, PackedCopy& copy, Index count, Index depth, Fill fill) {
  const Index floats = count * depth * panel_width;
  const Panels panels = {copy.buffer.reserve<float>(floats), count, depth};
  if (!copy.fresh) team.for_each_row(count, floats, [&](Index at) { fill(at, panels[at]); });
  copy.fresh = true;
  return panels;
}

}  // namespace

void pack_panel(ConstMatrix matrix, float* panel) {
  for (Index k = 0; k < matrix.rows; ++k) {
    for (Index column = 0; column < panel_width; column += vector_size) {
      const Vector value = column < matrix.columns
                               ? Lanes(column, matrix.columns).load(matrix.row(k))
                               : Vector(0.0F);
      value.store_aligned(panel + k * panel_width + column);
    }
  }
}

Panels pack_columns(Team team, const Weights& weights) {
  const ConstMatrix w = weights.values;
  const auto fill = [&](Index index, float* panel) {
    const Index first = index * panel_width;
    pack_panel(w.column_range(first, std::min(panel_width, w.columns - first)), panel);
  };
  return refresh(team, *weights.for_forward, divide_up(w.columns, panel_width), w.rows, fill);
}

Panels pack_transposed(Team team, const Weights& weights, Index blocks) {
  const ConstMatrix w = weights.values;
  const Index block_rows = w.rows / blocks;
  const Index per_block = divide_up(block_rows, panel_width);
  const auto fill = [&](Index index, float* panel) {
    const Index first = index % per_block * panel_width;
    const ConstMatrix rows = w.row_range(index / per_block * block_rows + first,
                                         std::min(panel_width, block_rows - first));
    if (rows.rows < panel_width) std::fill_n(panel, w.columns * panel_width, 0.0F);
    // A cache line of each row at a time, so that both sides stay in the first-level cache.
    for (Index begin = 0; begin < w.columns; begin += line_size) {
      const Index end = std::min(begin + line_size, w.columns);
      for (Index r = 0; r < rows.rows; ++r) {
        for (Index k = begin; k < end; ++k) panel[k * panel_width + r] = rows.row(r)[k];
      }
    }
  };
  return refresh(team, *weights.for_backward, blocks * per_block, w.columns, fill);
}

Panels pack_gates(Team team, const Weights& weights, Index hidden) {
  const ConstMatrix w = weights.values;
  const Index per_direction = divide_up(hidden, vector_size);
  const auto fill = [&](Index index, float* panel) {
    const Lanes units(index % per_direction * vector_size, hidden);
    for (Index k = 0; k < hidden; ++k) {
      const float* row = w.row(index / per_direction * hidden + k);
      for (Index gate = 0; gate < 4; ++gate) {
        units.load(row + gate * hidden).store_aligned(panel + k * panel_width + gate * vector_size);
      }
    }
  };
  return refresh(team, *weights.for_forward, w.rows / hidden * per_direction, hidden, fill);
}

}  // namespace gatework::GATEWORK_ISA
