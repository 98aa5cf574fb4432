// The large products of the `fused` schedule, and all those of integers. How a sum is divided
// depends on the matrices' sizes alone, so the bits do not depend on the thread count.
#include "cpu/kernels.hpp"
#include "cpu/panels.hpp"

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

}  // namespace

// A matrix divided into rectangles of rows and panels.
struct Grid {
  Index rows;
  Index panels;
  Index down;
  Index across;

  [[nodiscard]] Index size() const { return down * across; }
  [[nodiscard]] Range rows_of(Index at) const { return Range{0, rows}.part(at / across, down); }
  [[nodiscard]] Range panels_of(Index at) const {
    return Range{0, panels}.part(at % across, across);
  }
  [[nodiscard]] Matrix rectangle(Matrix matrix, Index at) const {
    return columns_of(matrix, panels_of(at)).row_range(rows_of(at).begin, rows_of(at).size());
  }
};

namespace {

// Calls work(first row, prefetches) for blocks of rows of two matrices, and has the next block on
// its way. The first is asked for at once, unless the work begins by rounding it.
template <class A, class B, class Work>
GATEWORK_INLINE void for_each_block(MatrixView<A> a, MatrixView<B> b, Index rows, Format format,
                                    Work work) {
  Prefetches prefetches;
  const auto list_block = [&](Index first) {
    prefetches.clear();
    prefetches.add(rows_from(a, first, rows));
    prefetches.add(rows_from(b, first, rows));
  };
  if (format.is_float()) {
    list_block(0);
    prefetches.request_all();
  }
  for (Index first = 0; first < a.rows; first += rows) {
    list_block(first + rows);
    work(first, prefetches);
  }
}

constexpr Index block_rows = 48;

// y = x * some of the panels + bias
void multiply_strip(ConstMatrix x, const Panels& panels, Range chosen, const float* bias,
                    Matrix y) {
  for_each_block(x, y, block_rows, panels.format, [&](Index first, Prefetches& prefetches) {
    const Matrix result = rows_from(y, first, block_rows);
    const float* left[block_rows];
    for (Index r = 0; r < result.rows; ++r) left[r] = x.row(first + r);
    multiply(panels, {.left = left, .chosen = chosen, .bias = bias, .result = result}, prefetches);
  });
}

// The same, for weights far larger than the second-level cache. A block of x stays in that cache
// while the weights stream past it, once and in the order in which they are stored.
void multiply_strip_by_large(ConstMatrix x, const Panels& panels, Range chosen, const float* bias,
                             Matrix y) {
  const Index block_terms = panels.format.block_terms();
  const Index most_depth = divide_up(384, block_terms) * block_terms;
  // A panel's short blocks follow one another. With long ones, the rows are rounded only once.
  const Index at_once = most_depth > block_terms ? 1 : chosen.size();
  Prefetches prefetches;
  const float* left[most_left_rows];
  const Index blocks = divide_up(x.rows, most_left_rows);
  for (Index block = 0; block < blocks; ++block) {
    const Range rows = Range{0, x.rows}.part(block, blocks);
    for (Index r = 0; r < rows.size(); ++r) left[r] = x.row(rows.begin + r);
    const Matrix all = y.row_range(rows.begin, rows.size());
    for (Index first = 0; first < panels.depth; first += most_depth) {
      const Range depth = {first, std::min(first + most_depth, panels.depth)};
      for (Index turn = 0; turn < chosen.size(); turn += at_once) {
        multiply_terms(panels,
                       {.left = left,
                        .chosen = {chosen.begin + turn, chosen.begin + turn + at_once},
                        .bias = bias == nullptr ? nullptr : bias + turn * panel_width,
                        .result = columns_of(all, {turn, turn + at_once}),
                        .is_far = true},
                       depth, prefetches);
      }
    }
  }
}

void multiply_all(ThreadPool all, ConstMatrix x, const Panels& panels, const float* bias,
                  Matrix y) {
  const ThreadPool pool =
      all.sized_for(std::max<Index>(x.rows, 2) * panels.format.words(x.columns) * y.columns);
  // Threads take rows while there are enough of them, and panels when there are not.
  const Index each = std::clamp<Index>(x.rows / (8 * block_rows * pool.threads), 1, 8);
  const bool is_large =
      panels.format.words(panels.depth) * panels.columns > l2_operand_floats && panels.depth >= 256;
  const Index down =
      std::min(each * pool.threads, divide_up(x.rows, is_large ? 4 * block_rows : block_rows));
  const Grid grid = {x.rows, panels.count(), down,
                     down < pool.threads ? std::min<Index>(pool.threads, panels.count()) : 1};
  const auto multiply_part = is_large ? multiply_strip_by_large : multiply_strip;
  pool.parallel_for(grid.size(), [&](Index at) {
    const Range chosen = grid.panels_of(at);
    multiply_part(x.row_range(grid.rows_of(at).begin, grid.rows_of(at).size()), panels, chosen,
                  bias == nullptr ? nullptr : bias + chosen.begin * panel_width,
                  grid.rectangle(y, at));
  });
}

// A rectangle of this size stays in the second-level cache while the positions go by.
constexpr Index gradient_height = 256;
constexpr Index gradient_width = 256;

// Where gradients go: `bias` is a matrix of one row, or none.
struct Gradients {
  Matrix weights;
  Matrix bias;
  bool start_at_zero;
};

// weights += x^T dy and bias += 1^T dy, over so few positions at a time that a panel of dy stays in
// the first-level cache while it is used. Floats are read where they are.
template <class T>
void multiply_transposed(Format format, MatrixView<const T> x, MatrixView<const T> dy,
                         Gradients to) {
  constexpr bool has_floats = std::is_same_v<T, float>;
  constexpr Index most_words = 128;
  const Index depth = format.is_float() ? 96 : 2 * most_words;
  alignas(64) float x_words[most_words + 1][gradient_height + line_size];
  alignas(64) float dy_words[most_words + 1][panel_width];
  const float* columns[gradient_height];

  for_each_block(x, dy, depth, format, [&](Index first, Prefetches& prefetches) {
    // Of one block of positions, in `room` if they are integers.
    const auto words_of = [&](MatrixView<const T> block, auto& room) -> ConstMatrix {
      if constexpr (has_floats) {
        if (format.is_float()) return block;
      }
      const Matrix words = {room[0], format.words(block.rows), block.columns, std::ssize(room[0])};
      pack_block(format, block, words);
      return words;
    };
    const ConstMatrix left = words_of(rows_from(x, first, depth), x_words);
    for (Index r = 0; r < x.columns; ++r) columns[r] = left.data + r;
    for (Index panel = 0; panel < divide_up(dy.columns, panel_width); ++panel) {
      const auto add_product = [&](PanelProduct product, Matrix sums) {
        product.result = columns_of(sums, {panel, panel + 1});
        if (!to.start_at_zero || first > 0) product.start = product.result;
        multiply_panel(product, prefetches);
      };
      const MatrixView<const T> right = columns_of(rows_from(dy, first, depth), {panel, panel + 1});
      add_product({.format = format,
                   .left = columns,
                   .left_step = left.stride,
                   .left_scales = left.row(left.rows),
                   .right = words_of(right, dy_words)},
                  to.weights);
      if constexpr (has_floats) {
        if (to.bias.data == nullptr) continue;
        const float one = 1;
        const float* ones = &one;
        add_product({.left = &ones, .left_step = 0, .right = right}, to.bias);
      }
    }
  });
}

}  // namespace

void project(ThreadPool pool, Format format, ConstMatrix x, const Weights& weights,
             const float* bias, Matrix y) {
  multiply_all(pool, x, pack_columns(pool, format, weights), bias, y);
}

void project_back(ThreadPool pool, Format format, ConstMatrix dy, const Weights& weights,
                  Matrix dx) {
  multiply_all(pool, dy, pack_transposed(pool, format, weights, 1), nullptr, dx);
}

// A small matrix has too few rectangles to go round, so the positions are divided as well: into
// runs that depend on the sizes alone, whose sums are then added in order.
template <class T>
void add_gradients(ThreadPool all, Format format, MatrixView<const T> x, MatrixView<const T> dy,
                   Matrix d_weights, float* d_bias, Buffer& scratch) {
  const ThreadPool pool = all.sized_for(x.rows * x.columns * dy.columns);
  Grid grid = {x.columns, divide_up(dy.columns, panel_width), divide_up(x.columns, gradient_height),
               divide_up(dy.columns, gradient_width)};
  const Index runs = std::max<Index>(1, std::min(x.rows / 3072, 32 / grid.size()));
  grid.across = std::clamp(divide_up(pool.threads, runs * grid.down), grid.across, grid.panels);

  const Index height = x.columns + 1;
  const Matrix later_sums = scratch.reserve_matrix((runs - 1) * height, dy.columns);
  const auto sums_of = [&](Index run) -> Gradients {
    if (run == 0) return {d_weights, {d_bias, 1, dy.columns, dy.columns}, false};
    const Matrix sums = later_sums.row_range((run - 1) * height, height);
    return {sums.row_range(0, x.columns), sums.row_range(x.columns, 1), true};
  };
  pool.parallel_for(runs * grid.size(), [&](Index task) {
    const Range positions = Range{0, x.rows}.part(task / grid.size(), runs);
    const Index at = task % grid.size();
    const Range rows = grid.rows_of(at);
    Gradients to = sums_of(task / grid.size());
    to.weights = grid.rectangle(to.weights, at);
    to.bias =
        d_bias != nullptr && rows.begin == 0 ? columns_of(to.bias, grid.panels_of(at)) : Matrix{};
    multiply_transposed(
        format,
        x.row_range(positions.begin, positions.size()).column_range(rows.begin, rows.size()),
        columns_of(dy.row_range(positions.begin, positions.size()), grid.panels_of(at)), to);
  });

  pool.for_each_row(x.columns, later_sums.rows * later_sums.columns, [&](Index row) {
    for (Index run = 1; run < runs; ++run) {
      add_row(sums_of(run).weights.row(row), dy.columns, d_weights.row(row));
      if (row == 0 && d_bias != nullptr) add_row(sums_of(run).bias.data, dy.columns, d_bias);
    }
  });
}

template void add_gradients(ThreadPool, Format, ConstMatrix, ConstMatrix, Matrix, float*, Buffer&);
template void add_gradients(ThreadPool, Format, MatrixView<const Bfloat16>,
                            MatrixView<const Bfloat16>, Matrix, float*, Buffer&);

}  // namespace gatework::GATEWORK_ISA::tiled
