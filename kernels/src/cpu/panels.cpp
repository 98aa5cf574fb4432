#include "cpu/panels.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

// Calls fill(matrix, the panel's first column, panel) for each panel, unless the copy is fresh.
template <class Fill>
Panels refresh(Team team, PackedCopy& copy, Panels panels, Fill fill) {
  const Index floats = panels.count() * panels.depth * panel_width;
  panels.data = copy.buffer.reserve<float>(floats);
  if (copy.fresh) return panels;
  team.for_each_row(panels.count(), floats, [&](Index at) {
    const Index matrix = at / panels.per_matrix();
    const Index index = at % panels.per_matrix();
    fill(matrix, index * panel_width, panels.panel(matrix, index));
  });
  copy.fresh = true;
  return panels;
}

}  // namespace

Panels pack_columns(Team team, const Weights& weights) {
  const ConstMatrix w = weights.values;
  const auto fill = [&](Index /*matrix*/, Index first, Matrix panel) {
    for (Index k = 0; k < w.rows; ++k) copy_row(w.row(k) + first, panel.columns, panel.row(k));
  };
  return refresh(team, *weights.for_forward, {nullptr, 1, w.rows, w.columns}, fill);
}

Panels pack_transposed(Team team, const Weights& weights, Index matrices) {
  const ConstMatrix w = weights.values;
  const Index rows = w.rows / matrices;
  const auto fill = [&](Index matrix, Index first, Matrix panel) {
    const float* rows_of_w = w.row(matrix * rows + first);
    for (Index k = 0; k < panel.rows; ++k) {
      for (Index column = 0; column < panel.columns; ++column) {
        panel.row(k)[column] = rows_of_w[column * w.stride + k];
      }
    }
  };
  return refresh(team, *weights.for_backward, {nullptr, matrices, w.columns, rows}, fill);
}

Panels pack_gates(Team team, const Weights& weights, Index hidden) {
  const ConstMatrix w = weights.values;
  const auto fill = [&](Index direction, Index first, Matrix panel) {
    const Index units = panel.columns / 4;
    for (Index k = 0; k < hidden; ++k) {
      const float* row = w.row(direction * hidden + k) + first / 4;
      for (Index gate = 0; gate < 4; ++gate) {
        copy_row(row + gate * hidden, units, panel.row(k) + gate * units);
      }
    }
  };
  return refresh(team, *weights.for_forward, {nullptr, w.rows / hidden, hidden, 4 * hidden}, fill);
}

void multiply(const Panels& panels, const RowsTimesPanels& product, Prefetches& prefetches) {
  prefetches.spread_over(product.chosen.size() * turns_of(product.result.rows, panels.depth));
  for (Index k = 0; k < panels.depth; k += block_depth) {
    for (Index turn = 0; turn < product.chosen.size(); ++turn) {
      const Matrix panel = panels.panel(product.matrix, product.chosen.begin + turn);
      const Matrix result = product.result.column_range(turn * panel_width, panel.columns);
      const ConstMatrix bias = {product.bias == nullptr ? nullptr
                                                        : product.bias + turn * panel_width};
      multiply_panel({.left = product.left,
                      .left_offset = k,
                      .right = panel.row_range(k, std::min(block_depth, panels.depth - k)),
                      .start = k == 0 ? bias : result,
                      .result = result},
                     prefetches);
    }
  }
}

}  // namespace gatework::GATEWORK_ISA
