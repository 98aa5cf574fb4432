#include "cpu/operands.hpp"

#include <cmath>
#include <limits>

namespace gatework::GATEWORK_ISA {
namespace {

// The instruction for bytes takes its left operand unsigned, so this is added to each term. The
// sums start from minus as much times their columns' totals, which takes it out again.
constexpr int byte_offset = 128;

// The largest integer for which so many products cannot overflow their 32-bit sum.
float largest_integer(Format format, Index terms) {
  if (format.precision == Precision::int8) return std::numeric_limits<std::int8_t>::max();
  const double sum = std::numeric_limits<std::int32_t>::max();
  return static_cast<int>(std::sqrt(sum / std::max<Index>(terms, 2)));
}

// Magnitudes are compared by their bits, as integers, which ranks NaN above infinity. They start
// from one so small that it matters only to zeros, and whose reciprocal still cannot overflow.
GATEWORK_INLINE Integers least_magnitudes() { return bits_of(Vector(0x1p-108F)); }

GATEWORK_INLINE Integers larger_magnitudes(Integers largest, Vector values) {
  const Integers magnitudes = bits_of(values) & std::numeric_limits<std::int32_t>::max();
  return magnitudes > largest ? magnitudes : largest;
}

GATEWORK_INLINE float largest_magnitude(const float* row, Index width) {
  Integers largest = least_magnitudes();
  for_each_lanes({0, width},
                 [&](Lanes lanes) { largest = larger_magnitudes(largest, lanes.load(row)); });
  return __builtin_bit_cast(float, largest_lane(largest));
}

template <int Terms>
void round_rows(float limit, const float* const* rows, Range terms, Matrix words, float* scales) {
  // In two passes, so that no row waits for its own division.
  const float step = 1 / limit;
  for (Index r = 0; r < words.rows; ++r) {
    scales[r] = largest_magnitude(rows[r] + terms.begin, terms.size()) * step;
  }
  for (Index r = 0; r < words.rows; ++r) {
    const float* row = rows[r] + terms.begin;
    const Vector factor(1 / scales[r]);
    float* next = words.row(r);
    for_each_lanes({0, terms.size()}, [&](Lanes lanes) {
      const Integers rounded = round_to_integers(lanes.load(row) * factor);
      store_terms<Terms>(next, Terms == 4 ? rounded + byte_offset : rounded);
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
      even = larger_magnitudes(even, lanes.load(from.row(k)));
      odd = larger_magnitudes(odd, lanes.load(from.row(std::min(k + 1, from.rows - 1))));
    }
    const Vector scale = floats_with(even > odd ? even : odd) * Vector(1 / limit);
    const Vector factor = Vector(1.0F) / scale;
    Integers total = {};
    const auto pack_word = [&](Index word, int terms) {
      Words packed = {};
      for (int term = 0; term < terms; ++term) {
        const Integers rounded =
            round_to_integers(lanes.load(from.row(word * Terms + term)) * factor);
        packed |= (Words(rounded) & ((1U << bits) - 1)) << (term * bits);
        total = Integers(Words(total) + Words(rounded));
      }
      lanes.store(to.row(word), floats_with(Integers(packed)));
    };
    for (Index word = 0; word < from.rows / Terms; ++word) pack_word(word, Terms);
    if (from.rows % Terms != 0) pack_word(words - 1, from.rows % Terms);
    lanes.store(to.row(words), scale);
    if constexpr (Terms == 4) {
      lanes.store(to.row(words + 1), floats_with(Integers(-Words(total) * byte_offset)));
    }
  });
}

}  // namespace

void quantise_rows(Format format, const float* const* rows, Range terms, Matrix words,
                   float* scales) {
  with_integer_terms(format, [&]<int Terms>() {
    round_rows<Terms>(largest_integer(format, terms.size()), rows, terms, words, scales);
  });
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
