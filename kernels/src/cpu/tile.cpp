#include "cpu/tile.hpp"

namespace gatework::GATEWORK_ISA {
namespace {

constexpr int words_a_turn = 4;  // of the inner loop

// The sums of a register's worth of columns, for words of so many terms.
template <int Terms>
struct Sums {
  Integers values;

  GATEWORK_INLINE void start(const PanelProduct& product, Index row, Index column) {
    values = Integers{};
    if constexpr (Terms == 4) {
      const float* totals = product.right.row(product.right.rows + 1) + column;
      values = Integers(Words(bits_of(Vector::load_unaligned(totals))) * product.left_zeros[row]);
    }
  }
  [[nodiscard]] GATEWORK_INLINE Vector bits() const { return floats_with(values); }
  GATEWORK_INLINE void set_bits(Vector bits) { values = bits_of(bits); }
  GATEWORK_INLINE void add(Vector word, Vector weights) {
    values = dot<Terms>(values, bits_of(word), bits_of(weights));
  }
  [[nodiscard]] GATEWORK_INLINE Vector plus(Vector start, Vector row_scale,
                                            Vector column_scales) const {
    return maths::multiply_add(to_floats(values) * column_scales, row_scale, start);
  }
};

template <>
struct Sums<1> {
  Vector values;

  GATEWORK_INLINE void start(const PanelProduct& /*product*/, Index /*row*/, Index /*column*/) {
    values = 0.0F;
  }
  [[nodiscard]] GATEWORK_INLINE Vector bits() const { return values; }
  GATEWORK_INLINE void set_bits(Vector bits) { values = bits; }
  GATEWORK_INLINE void add(Vector word, Vector weights) {
    values = maths::multiply_add(word, weights, values);
  }
};

// It is added last, and would be waited for then. With a stride of 0, it is one row that is in
// cache.
template <int Rows, int Vectors>
GATEWORK_INLINE void prefetch_start(ConstMatrix start, Index first) {
  if (start.stride == 0) return;
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) prefetch_row(start.row(first + r), Vectors * vector_size);
}

// The rows from `first` on. Every loop over the sums is unrolled, or they could not be registers.
// One that fetches asks for a line of `ahead` with each word.
template <int Terms, int Rows, int Vectors, bool Fetches>
[[gnu::noinline]] void multiply_tile(const PanelProduct& product, Index first, const float* ahead,
                                     Prefetches& prefetches) {
  Sums<Terms> sums[Rows * Vectors];
#pragma GCC unroll 32
  for (int index = 0; index < Rows * Vectors; ++index) {
    sums[index].start(product, first + index / Vectors, index % Vectors * vector_size);
  }

  const float* left[Rows];
#pragma GCC unroll 8
  for (int r = 0; r < Rows; ++r) left[r] = product.left[first + r];
  prefetch_start<Rows, Vectors>(product.start, first);
  Index at = product.left_offset;
  const Index left_step = product.left_step;
  const Index stride = product.right.stride;
  const float* right = product.right.data;
  const auto add_word = [&]() __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      const Vector weights = Vector::load_unaligned(right + v * vector_size);
#pragma GCC unroll 8
      for (int r = 0; r < Rows; ++r) sums[r * Vectors + v].add(Vector(left[r][at]), weights);
    }
    if constexpr (Fetches) {
      __builtin_prefetch(ahead, 0, 2);
      ahead += line_size;
    }
    at += left_step;
    right += stride;
  };

  // The more arithmetic a turn does, the more memory has to come in during it.
  constexpr int lines_a_turn = (vector_size == line_size ? 2 : 1) * (Terms == 1 ? 1 : 2);
  Index words = product.right.rows;
#pragma GCC unroll 1
  for (; words >= words_a_turn; words -= words_a_turn) {
    prefetches.request<lines_a_turn>();
#pragma GCC unroll 4
    for (int word = 0; word < words_a_turn; ++word) add_word();
  }
#pragma GCC unroll 1
  for (; words > 0; --words) add_word();

  const ConstMatrix start = product.start;
  const Matrix result = product.result;
  const float* row_scales = product.left_scales;
  const auto finish = [&](auto start_of) __attribute__((always_inline)) {
#pragma GCC unroll 32
    for (int index = 0; index < Rows * Vectors; ++index) {
      const Index row = first + index / Vectors;
      const int v = index % Vectors;
      const Lanes lanes(v * vector_size, v + 1 < Vectors ? panel_width : result.columns);
      if constexpr (Terms == 1) {
        lanes.store(result.row(row), sums[index].values + start_of(lanes, row));
      } else {  // `right` has reached the columns' scales
        const Vector scales = Vector::load_unaligned(right + lanes.first());
        lanes.store(result.row(row),
                    sums[index].plus(start_of(lanes, row), Vector(row_scales[row]), scales));
      }
    }
  };
  if (start.data == nullptr)
    return finish([](Lanes /*lanes*/, Index /*row*/) { return Vector(-0.0F); });
  finish([&](Lanes lanes, Index row) { return lanes.load(start.row(row)); });
}

// Picks the instance that has this many rows and vectors.
template <int Terms, int Rows = tile_rows, int Vectors = panel_vectors>
GATEWORK_INLINE void dispatch(const PanelProduct& product, Range rows, const float* ahead,
                              Prefetches& prefetches) {
  if constexpr (Vectors > 1) {
    if (product.result.columns <= (Vectors - 1) * vector_size) {
      return dispatch<Terms, Rows, Vectors - 1>(product, rows, ahead, prefetches);
    }
  }
  if constexpr (Rows > 1) {
    if (rows.size() < Rows) {
      return dispatch<Terms, Rows - 1, Vectors>(product, rows, ahead, prefetches);
    }
  }
  if constexpr (Vectors == panel_vectors) {
    if (ahead != nullptr) {
      return multiply_tile<Terms, Rows, Vectors, true>(product, rows.begin, ahead, prefetches);
    }
  }
  multiply_tile<Terms, Rows, Vectors, false>(product, rows.begin, nullptr, prefetches);
}

template <int Terms>
void multiply_tiles(const PanelProduct& product, Prefetches& prefetches) {
  const Index rows = product.result.rows;
  for (Index first = 0, tile = 0; first < rows; ++tile) {
    // The last two tiles share their rows evenly, since a thin one cannot hide its loads.
    const Index left = rows - first;
    const Index height = left > 2 * tile_rows ? tile_rows : (left > tile_rows ? left / 2 : left);
    const bool fetches = product.ahead != nullptr && tile * line_size < panel_width;
    dispatch<Terms>(product, {first, first + height},
                    fetches ? product.ahead + tile * line_size * product.right.rows : nullptr,
                    prefetches);
    first += height;
  }
}

constexpr int chains = 12;  // enough to fill two pipelines, five stages deep

template <int Terms>
void run_dot_products(Index rounds) {
  volatile float opaque = 0.5F;
  const Vector factor(static_cast<float>(opaque));
  Sums<Terms> sums[chains];
#pragma GCC unroll 12
  for (Sums<Terms>& sum : sums) sum.set_bits(Vector(static_cast<float>(opaque)));
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Sums<Terms>& sum : sums) sum.add(sum.bits(), factor);
  }
#pragma GCC unroll 12
  for (Sums<Terms>& sum : sums) opaque = sum.bits().get(0);
}

}  // namespace

void multiply_panel(const PanelProduct& product, Prefetches& prefetches) {
  if (product.format.is_float()) return multiply_tiles<1>(product, prefetches);
  with_integer_terms(product.format,
                     [&]<int Terms>() { multiply_tiles<Terms>(product, prefetches); });
}

Index run_multiply_adds(Format format, Index rounds) {
  if (format.is_float()) run_dot_products<1>(rounds);
  with_integer_terms(format, [=]<int Terms>() { run_dot_products<Terms>(rounds); });
  return rounds * chains * vector_size * format.terms_a_word();
}

}  // namespace gatework::GATEWORK_ISA
