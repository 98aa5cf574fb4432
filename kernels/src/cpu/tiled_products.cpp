// The large products of the `fused` schedule. Threads divide the output, never a sum, and sums
// are taken in blocks of a fixed depth, so the bits do not depend on the thread count.
#include "cpu/panels.hpp"
#include "cpu/products.hpp"

namespace gatework::GATEWORK_ISA::tiled {
namespace {

// Up to `count` rows from `first` on.
template <class T>
MatrixView<T> rows_from(MatrixView<T> matrix, Index first, Index count) {
  if (first >= matrix.rows) return {};
  return matrix.row_range(first, std::min(count, matrix.rows - first));
}

template <class T>
MatrixView<T> columns_of(MatrixView<T> matrix, Range panels) {
  const Index first = panels.begin * panel_width;
  return matrix.column_range(first, std::min(panels.end * panel_width, matrix.columns) - first);
}

// Divides an output into `down` by `across` rectangles, and calls work(rows, panels) for each.
template <class Work>
void for_each_rectangle(Team team, Index rows, Index down, Index panels, Index across, Work work) {
  team.for_each_task(down * across, [&](Index task) {
    work(Range{0, rows}.part(task / across, down), Range{0, panels}.part(task % across, across));
  });
}

constexpr Index block_rows = 48;

// y = x * some of the panels + bias, a block of rows at a time, while the next is on its way.
void multiply_strip(ConstMatrix x, const Panels& panels, Range chosen, const float* bias, Matrix y) {
  Prefetches prefetches;
  const float* left[block_rows];
  for (Index first = 0; first < x.rows; first += block_rows) {
    const Matrix result = rows_from(y, first, block_rows);
    for (Index r = 0; r < result.rows; ++r) left[r] = x.row(first + r);
    prefetches.clear();
    prefetches.add(rows_from(y, first + block_rows, block_rows));
    prefetches.add(rows_from(x, first + block_rows, block_rows));
    multiply(panels, {.left = left, .chosen = chosen, .bias = bias, .result = result}, prefetches);
  }
}

void multiply_all(Team all, ConstMatrix x, const Panels& panels, const float* bias, Matrix y) {
  const Team team = all.sized_for(std::max<Index>(x.rows, 4) * x.columns * y.columns);
  // Threads take rows while there are enough of them, and panels when there are not.
  const Index strips = std::clamp<Index>(x.rows / (4 * block_rows * team.threads), 1, 8) * team.threads;
  const Index down = std::min(strips, divide_up(x.rows, block_rows));
  const Index across = down < team.threads ? std::min<Index>(team.threads, panels.count()) : 1;
  for_each_rectangle(team, x.rows, down, panels.count(), across, [&](Range rows, Range chosen) {
    multiply_strip(x.row_range(rows.begin, rows.size()), panels, chosen,
                   bias == nullptr ? nullptr : bias + chosen.begin * panel_width,
                   columns_of(y, chosen).row_range(rows.begin, rows.size()));
  });
}

// A rectangle of this side stays in the second-level cache while all the positions go by.
constexpr Index gradient_side = 256;

// d_weights += x^T dy. Nothing is packed: a panel of dy, over so few positions, stays in the
// first-level cache while it is used.
void add_gradient_rectangle(ConstMatrix x, ConstMatrix dy, Matrix d_weights) {
  constexpr Index depth = 96;
  const Index panels = divide_up(dy.columns, panel_width);
  Prefetches prefetches;
  const float* left[gradient_side];
  for (Index r = 0; r < x.columns; ++r) left[r] = x.data + r;
  for (Index first = 0; first < x.rows; first += depth) {
    prefetches.clear();
    prefetches.add(rows_from(x, first + depth, depth));
    prefetches.add(rows_from(dy, first + depth, depth));
    prefetches.spread_over(panels * turns_of(x.columns, depth));
    for (Index panel = 0; panel < panels; ++panel) {
      const Matrix result = columns_of(d_weights, {panel, panel + 1});
      multiply_panel({.left = left,
                      .left_offset = first * x.stride,
                      .left_step = x.stride,
                      .right = columns_of(rows_from(dy, first, depth), {panel, panel + 1}),
                      .start = result,
                      .result = result},
                     prefetches);
    }
  }
}

}  // namespace

void project(Team team, ConstMatrix x, const Weights& weights, const float* bias, Matrix y) {
  multiply_all(team, x, pack_columns(team, weights), bias, y);
}

void project_back(Team team, ConstMatrix dy, const Weights& weights, Matrix dx) {
  multiply_all(team, dy, pack_transposed(team, weights, 1), nullptr, dx);
}

void add_weight_gradient(Team all, ConstMatrix x, ConstMatrix dy, Matrix d_weights) {
  const Team team = all.sized_for(x.rows * x.columns * dy.columns);
  const Index panels = divide_up(dy.columns, panel_width);
  const Index across =
      std::min(panels, divide_up(dy.columns, gradient_side * team.threads) * team.threads);
  const Index down = std::max(divide_up(x.columns, gradient_side),
                              std::min(team.threads / across, divide_up(x.columns, 4 * tile_rows)));
  for_each_rectangle(team, x.columns, down, panels, across, [&](Range rows, Range chosen) {
    add_gradient_rectangle(x.column_range(rows.begin, rows.size()), columns_of(dy, chosen),
                           columns_of(d_weights, chosen).row_range(rows.begin, rows.size()));
  });
}

}  // namespace gatework::GATEWORK_ISA::tiled
