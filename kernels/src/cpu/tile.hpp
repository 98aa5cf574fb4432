// The innermost loop of every `fused` product: a few rows times a panel of four registers' worth
// of columns, with all the sums held in registers.
#pragma once

#include "cpu/lanes.hpp"

namespace gatework::GATEWORK_ISA {

// A panel is a strip of the right-hand matrix, stored row after row with no gaps.
constexpr int panel_vectors = 4;
constexpr Index panel_width = panel_vectors * vector_size;

// Cache lines that will be wanted soon. Asking for one at each turn of the inner loop hides the
// wait for main memory behind the arithmetic; asking for all at once would stall it.
struct Prefetches {
  static constexpr int capacity = 24 * tile_rows;
  int count = 0;
  const float* lines[capacity];

  GATEWORK_INLINE void add(const float* line) { lines[count++] = line; }
  GATEWORK_INLINE void add(const float* first, Index floats) {
    for (Index at = 0; at < floats; at += line_size) add(first + at);
  }
};

struct Tile {
  Index rows;                    // 1 to tile_rows
  const float* left[tile_rows];  // where each row of the left-hand matrix starts
  Prefetches prefetches;
  Vector sums[tile_rows][panel_vectors];
};

// sums[r] = the sum over k < depth of left[r][k] * panel[k], added in that order.
void multiply_rows(Tile& tile, const float* panel, Index depth);
// The same for a left-hand matrix that is stored transposed: left[0][k * stride + r] * panel[k].
void multiply_columns(Tile& tile, Index stride, const float* panel, Index depth);

// Calls visit(rows) for tiles of nearly equal height, since a thin one cannot hide its loads.
template <class Visit>
GATEWORK_INLINE void for_each_tile(Range rows, Visit visit) {
  const Index tiles = divide_up(rows.size(), tile_rows);
  for (Index tile = 0; tile < tiles; ++tile) visit(rows.part(tile, tiles));
}

// The most multiply-adds that `rounds` can hold, on registers alone. Returns their number.
Index run_multiply_adds(Index rounds);

}  // namespace gatework::GATEWORK_ISA
