// The large products of the `fused` schedule. Threads divide the output, never a sum, and sums
// are taken in blocks of a fixed depth, so the bits do not depend on the thread count.
#include "cpu/panels.hpp"
#include "cpu/products.hpp"

namespace gatework::GATEWORK_ISA::tiled {
namespace {

template <class T>
MatrixView<T> panel_columns(MatrixView<T> matrix, Index panel) {
  const Index first = panel * panel_width;
  return matrix.column_range(first, std::min(panel_width, matrix.columns - first));
}

// result = the tile's sums + `start`, which may be none, `result` itself, or one row repeated.
GATEWORK_INLINE void store_sums(const Tile& tile, ConstMatrix start, Matrix result) {
  for (Index first = 0; first < result.columns; first += vector_size) {
    const Lanes lanes(first, result.columns);
    for (Index r = 0; r < result.rows; ++r) {
      const Vector sum = tile.sums[r][first / vector_size];
      lanes.store(result.row(r), start.data == nullptr ? sum : sum + lanes.load(start.row(r)));
    }
  }
}

// Hands out the cache lines of a matrix a few at a time.
class Lookahead {
 public:
  Lookahead(ConstMatrix matrix, Index turns)
      : matrix_(matrix),
        per_turn_(
            std::min<Index>(divide_up(matrix.rows * divide_up(matrix.columns, line_size), turns),
                            Prefetches::capacity / 2)) {}

  void take_turn(Prefetches& prefetches) {
    for (Index line = 0; line < per_turn_ && row_ < matrix_.rows; ++line) {
      prefetches.add(matrix_.row(row_) + column_);
      column_ += line_size;
      if (column_ >= matrix_.columns) {
        column_ = 0;
        ++row_;
      }
    }
  }

 private:
  ConstMatrix matrix_;
  Index per_turn_;
  Index row_ = 0;
  Index column_ = 0;
};

// Up to `count` rows from `first` on.
ConstMatrix rows_from(ConstMatrix matrix, Index first, Index count) {
  return first >= matrix.rows ? ConstMatrix{}
                              : matrix.row_range(first, std::min(count, matrix.rows - first));
}

// A rectangle of the output for each task: `down` by `across` of them.
struct Grid {
  Index down;
  Index across;
};

// y = x * panels + bias, for some of the panels.
void multiply_strip(ConstMatrix x, const Panels& panels, Range chosen, const float* bias,
                    Matrix y) {
  constexpr Index block_rows = 48;
  constexpr Index block_depth = 512;
  Tile tile;
  for (Index first = 0; first < x.rows; first += block_rows) {
    const Range rows = {first, std::min(first + block_rows, x.rows)};
    const Index tiles = divide_up(rows.size(), tile_rows) * chosen.size();
    Lookahead next_rows(rows_from(x, rows.end, block_rows),
                        tiles * divide_up(x.columns, block_depth));
    for (Index k = 0; k < x.columns; k += block_depth) {
      for (Index panel = chosen.begin; panel < chosen.end; ++panel) {
        const ConstMatrix bias_rows = {bias == nullptr ? nullptr : bias + panel * panel_width};
        for_each_tile(rows, [&](Range part) {
          const Matrix result = panel_columns(y, panel).row_range(part.begin, part.size());
          tile.rows = part.size();
          for (Index r = 0; r < tile.rows; ++r) {
            tile.left[r] = x.row(part.begin + r) + k;
            tile.prefetches.add(result.row(r), result.columns);
          }
          next_rows.take_turn(tile.prefetches);
          multiply_rows(tile, panels[panel] + k * panel_width,
                        std::min(block_depth, x.columns - k));
          store_sums(tile, k == 0 ? bias_rows : result, result);
        });
      }
    }
  }
}

void multiply(Team all, ConstMatrix x, const Panels& panels, const float* bias, Matrix y) {
  if (x.rows == 0) return;
  const Team team = all.sized_for(std::max<Index>(x.rows, 4) * x.columns * y.columns);
  // Threads take rows while there are enough of them, and panels when there are not.
  const Index strips = std::clamp<Index>(x.rows / (192 * team.threads), 1, 16) * team.threads;
  const Index down = std::min(strips, divide_up(x.rows, 48));
  const Grid grid = {down, down < team.threads ? std::min<Index>(team.threads, panels.count) : 1};
  team.for_each_task(grid.down * grid.across, [&](Index task, int /*thread*/) {
    const Range rows = Range{0, x.rows}.part(task / grid.across, grid.down);
    multiply_strip(x.row_range(rows.begin, rows.size()), panels,
                   Range{0, panels.count}.part(task % grid.across, grid.across), bias,
                   y.row_range(rows.begin, rows.size()));
  });
}

constexpr Index gradient_depth = 96;

// d_weights += x^T dy. Here it is dy that is packed into panels, a block of rows at a time,
// while the next block is on its way from memory.
void add_gradient_block(ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* panel) {
  const Index panels = divide_up(dy.columns, panel_width);
  const Index tiles = divide_up(x.columns, tile_rows);
  Tile tile;
  for (Index k = 0; k < x.rows; k += gradient_depth) {
    const ConstMatrix block = rows_from(dy, k, gradient_depth);
    Lookahead next_x(rows_from(x, k + gradient_depth, gradient_depth), tiles * panels);
    Lookahead next_dy(rows_from(dy, k + gradient_depth, gradient_depth), tiles * panels);
    for (Index index = 0; index < panels; ++index) {
      pack_panel(panel_columns(block, index), panel);
      for_each_tile({0, x.columns}, [&](Range part) {
        const Matrix result = panel_columns(d_weights, index).row_range(part.begin, part.size());
        tile.rows = part.size();
        tile.left[0] = x.row(k) + part.begin;
        next_x.take_turn(tile.prefetches);
        next_dy.take_turn(tile.prefetches);
        multiply_columns(tile, x.stride, panel, block.rows);
        store_sums(tile, result, result);
      });
    }
  }
}

}  // namespace

void project(Team team, ConstMatrix x, const Weights& weights, const float* bias, Matrix y) {
  multiply(team, x, pack_columns(team, weights), bias, y);
}

void project_back(Team team, ConstMatrix dy, const Weights& weights, Matrix dx) {
  multiply(team, dy, pack_transposed(team, weights, 1), nullptr, dx);
}

void add_weight_gradient(Team all, ConstMatrix x, ConstMatrix dy, Matrix d_weights,
                         Buffer& scratch) {
  const Team team = all.sized_for(x.rows * x.columns * dy.columns);
  constexpr Index panel_floats = gradient_depth * panel_width;
  auto* panel_of_thread = scratch.reserve<float>(all.threads * panel_floats);
  // Blocks of at most 256 x 256 stay in the second-level cache while all the rows go by.
  const Index panels = divide_up(dy.columns, panel_width);
  const Index rounds = divide_up(dy.columns, 256 * team.threads);
  const Index across = std::min(panels, rounds * team.threads);
  const Grid grid = {std::max(divide_up(x.columns, 256),
                              std::min(team.threads / across, divide_up(x.columns, 24))),
                     across};
  team.for_each_task(grid.down * grid.across, [&](Index task, int thread) {
    const Range rows = Range{0, x.columns}.part(task / grid.across, grid.down);
    const Range chosen = Range{0, panels}.part(task % grid.across, grid.across);
    const Index first = chosen.begin * panel_width;
    const Index width = std::min(chosen.end * panel_width, dy.columns) - first;
    add_gradient_block(x.column_range(rows.begin, rows.size()), dy.column_range(first, width),
                       d_weights.row_range(rows.begin, rows.size()).column_range(first, width),
                       panel_of_thread + thread * panel_floats);
  });
}

}  // namespace gatework::GATEWORK_ISA::tiled
