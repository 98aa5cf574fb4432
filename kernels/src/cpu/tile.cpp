#include "cpu/tile.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

// `left(r, k)` is an element of the left-hand matrix.
template <int Rows, class Left>
GATEWORK_INLINE void multiply(Tile& tile, Left left, const float* panel, Index depth) {
  if constexpr (Rows > 1) {
    if (tile.rows < Rows) return multiply<Rows - 1>(tile, left, panel, depth);
  }
  Vector sums[Rows][panel_vectors];
#pragma GCC unroll 32
  for (int at = 0; at < Rows * panel_vectors; ++at) {
    sums[at / panel_vectors][at % panel_vectors] = Vector(0.0F);
  }

  const auto add_term = [&](Index k) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int v = 0; v < panel_vectors; ++v) {
      Vector weights = Vector::load_aligned(panel + k * panel_width + v * vector_size);
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) sums[r][v] = fma(Vector(left(r, k)), weights, sums[r][v]);
    }
  };
  Index k = 0;
  for (const Index end = std::min<Index>(tile.prefetches.count, depth); k < end; ++k) {
    __builtin_prefetch(tile.prefetches.lines[k]);
    add_term(k);
  }
#pragma GCC unroll 2
  for (; k < depth; ++k) add_term(k);

#pragma GCC unroll 32
  for (int at = 0; at < Rows * panel_vectors; ++at) {
    tile.sums[at / panel_vectors][at % panel_vectors] =
        sums[at / panel_vectors][at % panel_vectors];
  }
  tile.prefetches.count = 0;
}

}  // namespace

void multiply_rows(Tile& tile, const float* panel, Index depth) {
  const auto left = [&tile](int r, Index k) { return tile.left[r][k]; };
  multiply<tile_rows>(tile, left, panel, depth);
}

void multiply_columns(Tile& tile, Index stride, const float* panel, Index depth) {
  const auto left = [first = tile.left[0], stride](int r, Index k) {
    return first[k * stride + r];
  };
  multiply<tile_rows>(tile, left, panel, depth);
}

Index run_multiply_adds(Index rounds) {
  constexpr int chains = 12;  // enough to fill two pipelines, five stages deep
  volatile float opaque = 0.5F;
  const Vector factor(static_cast<float>(opaque));
  Vector sums[chains];
  for (Vector& sum : sums) sum = Vector(static_cast<float>(opaque));
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = fma(sum, factor, factor);
  }
  Vector total(0.0F);
  for (const Vector& sum : sums) total += sum;
  opaque = total.get(0);
  return rounds * chains * vector_size;
}

}  // namespace gatework::GATEWORK_ISA
