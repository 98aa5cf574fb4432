#include "cpu/tile.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

constexpr int terms_a_turn = 4;  // of the inner loop, which asks for one cache line a turn

// The rows from `first` on. Every loop over the sums is unrolled, or they could not be registers.
// One that fetches asks for a line of `ahead` with each term.
template <int Rows, int Vectors, bool Fetches>
[[gnu::noinline]] void multiply_tile(const PanelProduct& product, Index first, const float* ahead,
                                     Prefetches& prefetches) {
  Vector sums[Rows * Vectors];
#pragma GCC unroll 32
  for (Vector& sum : sums) sum = Vector(0.0F);

  const float* left[Rows];
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) left[r] = product.left[first + r];
  if (product.start.stride != 0) {  // it is added last, and would be waited for then
#pragma GCC unroll 8
    for (int r = 0; r < Rows; ++r)
      prefetch_row(product.start.row(first + r), Vectors * vector_size);
  }
  Index at = product.left_offset;
  const float* right = product.right.data;
  const auto add_term = [&]() __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      const Vector weights = Vector::load_unaligned(right + v * vector_size);
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) {
        Vector& sum = sums[r * Vectors + v];
        sum = maths::multiply_add(Vector(left[r][at]), weights, sum);
      }
    }
    if constexpr (Fetches) {
      __builtin_prefetch(ahead, 0, 2);
      ahead += line_size;
    }
    at += product.left_step;
    right += product.right.stride;
  };

  const Index turns = product.right.rows / terms_a_turn;
  Prefetches::Stream stream = prefetches.take(turns);
#pragma GCC unroll 1
  for (Index turn = 0; turn < turns; ++turn) {
    stream.request_next();
#pragma GCC unroll 4
    for (int term = 0; term < terms_a_turn; ++term) add_term();
  }
#pragma GCC unroll 1
  for (Index term = turns * terms_a_turn; term < product.right.rows; ++term) add_term();

  const ConstMatrix start = product.start;
  const Matrix result = product.result;
  const auto finish = [&](auto with_start) __attribute__((always_inline)) {
#pragma GCC unroll 32
    for (int index = 0; index < Rows * Vectors; ++index) {
      const Index row = first + index / Vectors;
      const int v = index % Vectors;
      const Lanes lanes(v * vector_size, v + 1 < Vectors ? panel_width : result.columns);
      lanes.store(result.row(row), with_start(sums[index], lanes, row));
    }
  };
  if (start.data == nullptr) {
    finish([](Vector sum, Lanes /*lanes*/, Index /*row*/) { return sum; });
  } else {
    finish([&](Vector sum, Lanes lanes, Index row) { return sum + lanes.load(start.row(row)); });
  }
}

// Picks the instance that has this many rows and vectors.
template <int Rows = tile_rows, int Vectors = panel_vectors>
GATEWORK_INLINE void dispatch(const PanelProduct& product, Range rows, const float* ahead,
                              Prefetches& prefetches) {
  if constexpr (Vectors > 1) {
    if (product.result.columns <= (Vectors - 1) * vector_size) {
      return dispatch<Rows, Vectors - 1>(product, rows, ahead, prefetches);
    }
  }
  if constexpr (Rows > 1) {
    if (rows.size() < Rows) return dispatch<Rows - 1, Vectors>(product, rows, ahead, prefetches);
  }
  if constexpr (Vectors == panel_vectors) {
    if (ahead != nullptr)
      return multiply_tile<Rows, Vectors, true>(product, rows.begin, ahead, prefetches);
  }
  multiply_tile<Rows, Vectors, false>(product, rows.begin, nullptr, prefetches);
}

}  // namespace

void multiply_panel(const PanelProduct& product, Prefetches& prefetches) {
  const Index rows = product.result.rows;
  for (Index first = 0, tile = 0; first < rows; ++tile) {
    // The last two tiles share their rows evenly, since a thin one cannot hide its loads.
    const Index left = rows - first;
    const Index height = left > 2 * tile_rows ? tile_rows : (left > tile_rows ? left / 2 : left);
    const bool fetches = product.ahead != nullptr && tile * line_size < panel_width;
    dispatch(product, {first, first + height},
             fetches ? product.ahead + tile * line_size * product.right.rows : nullptr, prefetches);
    first += height;
  }
}

Index run_multiply_adds(Index rounds) {
  constexpr int chains = 12;  // enough to fill two pipelines, five stages deep
  volatile float opaque = 0.5F;
  const Vector factor(static_cast<float>(opaque));
  Vector sums[chains];
  for (Vector& sum : sums) sum = Vector(static_cast<float>(opaque));
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = maths::multiply_add(sum, factor, factor);
  }
  Vector total(0.0F);
  for (const Vector& sum : sums) total += sum;
  opaque = total.get(0);
  return rounds * chains * vector_size;
}

}  // namespace gatework::GATEWORK_ISA
