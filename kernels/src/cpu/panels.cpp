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

// Four by four where it can, with the compiler's own vectors: xsimd 8 has no transposition.
void transpose(ConstMatrix from, Matrix to) {
  using Four = float __attribute__((vector_size(16), aligned(4), may_alias));
  const Index whole_rows = from.rows / 4 * 4;
  const Index whole_columns = from.columns / 4 * 4;
  for (Index k = 0; k < whole_columns; k += 4) {
    for (Index r = 0; r < whole_rows; r += 4) {
      const auto in = [&](Index row) {
        return *reinterpret_cast<const Four*>(from.row(r + row) + k);
      };
      const auto out = [&](Index row, Four values) {
        *reinterpret_cast<Four*>(to.row(k + row) + r) = values;
      };
      const Four top_left = __builtin_shufflevector(in(0), in(1), 0, 4, 1, 5);
      const Four top_right = __builtin_shufflevector(in(0), in(1), 2, 6, 3, 7);
      const Four bottom_left = __builtin_shufflevector(in(2), in(3), 0, 4, 1, 5);
      const Four bottom_right = __builtin_shufflevector(in(2), in(3), 2, 6, 3, 7);
      out(0, __builtin_shufflevector(top_left, bottom_left, 0, 1, 4, 5));
      out(1, __builtin_shufflevector(top_left, bottom_left, 2, 3, 6, 7));
      out(2, __builtin_shufflevector(top_right, bottom_right, 0, 1, 4, 5));
      out(3, __builtin_shufflevector(top_right, bottom_right, 2, 3, 6, 7));
    }
  }
  for (Index k = 0; k < from.columns; ++k) {
    for (Index r = k < whole_columns ? whole_rows : 0; r < from.rows; ++r)
      to.row(k)[r] = from.row(r)[k];
  }
}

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
    transpose(w.row_range(matrix * rows + first, panel.columns), panel);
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
  multiply_terms(panels, product, {0, panels.depth}, prefetches);
}

void multiply_terms(const Panels& panels, const RowsTimesPanels& product, Range terms,
                    Prefetches& prefetches) {
  for (Index k = terms.begin; k < terms.end; k += block_depth) {
    for (Index turn = 0; turn < product.chosen.size(); ++turn) {
      const Matrix panel = panels.panel(product.matrix, product.chosen.begin + turn);
      const Matrix result = product.result.column_range(turn * panel_width, panel.columns);
      const ConstMatrix bias = {product.bias == nullptr ? nullptr
                                                        : product.bias + turn * panel_width};
      // The piece after this one. The last of all is followed by the next panel's first.
      const bool wraps = turn + 1 == product.chosen.size() && k + block_depth < terms.end;
      const Index next = wraps ? product.chosen.begin : product.chosen.begin + turn + 1;
      const Index next_k = wraps ? k + block_depth : (next == product.chosen.end ? terms.begin : k);
      const bool fetches = product.is_far && next < panels.per_matrix();
      multiply_panel({.left = product.left,
                      .left_offset = k,
                      .right = panel.row_range(k, std::min(block_depth, panels.depth - k)),
                      .start = k == 0 ? bias : result,
                      .result = result,
                      .ahead = fetches ? panels.panel(product.matrix, next).row(next_k) : nullptr},
                     prefetches);
    }
  }
}

}  // namespace gatework::GATEWORK_ISA
