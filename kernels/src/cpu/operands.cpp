#include "cpu/operands.hpp"

#include <cmath>
#include <limits>

namespace gatework::GATEWORK_ISA {
namespace {

// The largest integer for which so many products cannot overflow their 32-bit sum.
float largest_integer(Format format, Index terms) {
  if (format.precision == Precision::int8) return std::numeric_limits<std::int8_t>::max();
  const double sum = std::numeric_limits<std::int32_t>::max();
  return static_cast<int>(std::sqrt(sum / std::max<Index>(terms, 2)));
}

// Magnitudes are compared by their bits, as integers, which ranks NaN above infinity. They start
// from one so small that it matters only to zeros, and whose reciprocal still cannot overflow.
GATEWORK_INLINE Integers least_magnitudes() { return bits_of(Vector(0x1p-108F)); }

GATEWORK_INLINE Integers larger(Integers one, Integers other) { return one > other ? one : other; }

GATEWORK_INLINE Integers magnitudes_of(Vector values) {
  return bits_of(values) & std::numeric_limits<std::int32_t>::max();
}

GATEWORK_INLINE float largest_float(Integers bits) {
  return __builtin_bit_cast(float, largest_lane(bits));
}

GATEWORK_INLINE float largest_magnitude(const float* row, Index width) {
  Integers largest = least_magnitudes();
  for_each_lanes({0, width},
                 [&](Lanes lanes) { largest = larger(largest, magnitudes_of(lanes.load(row))); });
  return largest_float(largest);
}

// How far a row reaches below zero and above it.
struct Reach {
  float below;
  float above;
};

GATEWORK_INLINE Reach reach_of(const float* row, Index width) {
  Integers below = least_magnitudes();
  Integers above = below;
  for_each_lanes({0, width}, [&](Lanes lanes) {
    const Integers bits = bits_of(lanes.load(row));
    below = larger(below, bits ^ std::numeric_limits<std::int32_t>::min());
    above = larger(above, bits);
  });
  return {largest_float(below), largest_float(above)};
}

// Bytes are few, and a transformer's rows reach much further to one side of zero than to the other.
// So in `int8` the steps cover a row's own range, which makes its errors several times smaller.
template <int Terms>
void round_rows(Format format, const float* const* rows, Range terms, RoundedRows to) {
  // In two passes, so that no row waits for its own partition.
  const float step = 1 / largest_integer(format, terms.size());
  for (Index r = 0; r < to.words.rows; ++r) {
    const float* row = rows[r] + terms.begin;
    if (format.precision == Precision::int8) {
      const auto [below, above] = reach_of(row, terms.size());
      to.scales[r] = below * (step / 2) + above * (step / 2);
      if (Terms == 4) to.zeros[r] = round_to_integers(Vector(below * (1 / to.scales[r])))[0];
    } else {
      to.scales[r] = largest_magnitude(row, terms.size()) * step;
    }
  }
  for (Index r = 0; r < to.words.rows; ++r) {
    const float* row = rows[r] + terms.begin;
    const Vector factor(1 / to.scales[r]);
    const std::uint32_t zero = Terms == 4 ? to.zeros[r] : 0;
    float* next = to.words.row(r);
    for_each_lanes({0, terms.size()}, [&](Lanes lanes) {
      const auto rounded = Words(round_to_integers(lanes.load(row) * factor));
      store_terms<Terms>(next, Integers(rounded + zero));
      next += vector_size / Terms;
    });
  }
}

template <int Terms, class T>
void round_columns(float limit, MatrixView<const T> from, Matrix to) {
  constexpr int bits = 32 / Terms;
  const Index words = divide_up(from.rows, Terms);
  for_each_lanes({0, from.columns}, [=](Lanes lanes) {
    // Two at a time, since each comparison waits for the one before.
    Integers even = least_magnitudes();
    Integers odd = even;
    for (Index k = 0; k < from.rows; k += 2) {
      even = larger(even, magnitudes_of(lanes.load(from.row(k))));
      odd = larger(odd, magnitudes_of(lanes.load(from.row(std::min(k + 1, from.rows - 1)))));
    }
    const Vector scale = floats_with(larger(even, odd)) * Vector(1 / limit);
    const Vector factor = Vector(1.0F) / scale;
    Words total = {};
    const auto pack_word = [&](Index word, int terms) {
      Words packed = {};
      for (int term = 0; term < terms; ++term) {
        const Integers rounded =
            round_to_integers(lanes.load(from.row(word * Terms + term)) * factor);
        packed |= (Words(rounded) & ((1U << bits) - 1)) << (term * bits);
        total += Words(rounded);
      }
      lanes.store(to.row(word), floats_with(Integers(packed)));
    };
    for (Index word = 0; word < from.rows / Terms; ++word) pack_word(word, Terms);
    if (from.rows % Terms != 0) pack_word(words - 1, from.rows % Terms);
    lanes.store(to.row(words), scale);
    if constexpr (Terms == 4) {
      lanes.store(to.row(words + 1), floats_with(Integers(-total)));
    }
  });
}

}  // namespace

void quantise_rows(Format format, const float* const* rows, Range terms, RoundedRows to) {
  with_integer_terms(format, [&]<int Terms>() { round_rows<Terms>(format, rows, terms, to); });
}

void pack_block(Format format, ConstMatrix from, Matrix to) {
  if (format.is_float()) {
    for (Index k = 0; k < from.rows; ++k) copy_row(from.row(k), from.columns, to.row(k));
    return;
  }
  with_integer_terms(format, [&]<int Terms>() {
    round_columns<Terms>(largest_integer(format, from.rows), from, to);
  });
}

void pack_block(Format format, MatrixView<const Bfloat16> from, Matrix to) {
  round_columns<2>(largest_integer(format, from.rows), from, to);
}

}  // namespace gatework::GATEWORK_ISA
