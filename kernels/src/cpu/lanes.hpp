// Rows of floats, one SIMD register at a time.
//
// This folder's kernels are compiled once for each instruction set, into the namespace that
// GATEWORK_ISA names. They must not leave a function outside it for the linker to share between
// the copies, which rules out standard containers and strings. A test checks that none does.
#pragma once

#include <algorithm>

#include "cpu/caches.hpp"
#include "isa.hpp"

namespace gatework::GATEWORK_ISA {

using Register = Vector::register_type;
using Words = std::uint32_t __attribute__((vector_size(sizeof(Register))));

// The same bits, taken as the other type.
GATEWORK_INLINE Integers bits_of(Vector value) { return Integers(Register(value)); }
GATEWORK_INLINE Vector floats_with(Integers bits) { return Register(bits); }

// The nearest floats.
GATEWORK_INLINE Vector to_floats(Integers values) {
  return __builtin_convertvector(values, Register);
}

}  // namespace gatework::GATEWORK_ISA

template <>
GATEWORK_INLINE gatework::GATEWORK_ISA::Vector gatework::maths::times_power_of_two(
    GATEWORK_ISA::Vector x, GATEWORK_ISA::Vector holder) {
  using namespace GATEWORK_ISA;
  return Register(Words(bits_of(x)) + (Words(bits_of(holder)) << 23));
}

namespace gatework::GATEWORK_ISA {

constexpr Index vector_size = Vector::size;

// The upper half of a float; and a number from -1 to 1, in steps of 1 / largest_fraction.
enum class Bfloat16 : std::int16_t {};
enum class Fraction : std::int16_t {};
constexpr float largest_fraction = 32'767;

// Half of the last digit that is kept is added as a float, so that a NaN stays one.
GATEWORK_INLINE Integers rounded_for(const Bfloat16* /*row*/, Vector value) {
  const Vector power_of_two = floats_with(bits_of(value) & ~0x7FFFFF);
  return bits_of(maths::multiply_add(power_of_two, Vector(0x1p-8F), value)) >> 16;
}

GATEWORK_INLINE Integers rounded_for(const Fraction* /*row*/, Vector value) {
  return round_to_integers(value * Vector(largest_fraction));
}

// The columns from `first` on that fit in a register and in a row `width` wide. Any other
// lanes are loaded as zero.
class Lanes {
 public:
  using Value = Vector;

  Lanes(Index first, Index width) : first_(first), count_(std::min(width - first, vector_size)) {}

  [[nodiscard]] GATEWORK_INLINE Index first() const { return first_; }
  [[nodiscard]] GATEWORK_INLINE Index count() const { return count_; }

  [[nodiscard]] GATEWORK_INLINE Vector load(const float* row) const {
    if (count_ == vector_size) [[likely]] {
      return Vector::load_unaligned(row + first_);
    }
    return load_first(row + first_, count_);
  }

  // Rows of 16-bit numbers are always whole registers long.
  [[nodiscard]] GATEWORK_INLINE Vector load(const Bfloat16* row) const {
    return floats_with(Integers(Words(load_halves(row + first_)) << 16));
  }
  [[nodiscard]] GATEWORK_INLINE Vector load(const Fraction* row) const {
    return to_floats(load_halves(row + first_)) * Vector(1 / largest_fraction);
  }
  template <class Narrow>
  GATEWORK_INLINE void store(Narrow* row, Vector value) const {
    store_terms<2>(row + first_, rounded_for(row, value));
  }

  template <class T>
  GATEWORK_INLINE void prefetch(const T* row) const {
    __builtin_prefetch(row + first_, 0, 2);
  }

  GATEWORK_INLINE void store(float* row, Vector value) const {
    if (count_ == vector_size) [[likely]] {
      return value.store_unaligned(row + first_);
    }
    store_first(row + first_, count_, value);
  }

 private:
  Index first_;
  int count_;
};

// The same columns, stored straight to main memory. That saves reading the cache line first, and
// leaves the caches to data that is needed sooner. The register must be full and aligned.
struct StreamingLanes {
  Index first;

  [[nodiscard]] GATEWORK_INLINE Vector load(const float* row) const {
    return Vector::load_unaligned(row + first);
  }
  GATEWORK_INLINE void store(float* row, Vector value) const { stream(row + first, value); }
  template <class Narrow>
  GATEWORK_INLINE void store(Narrow* row, Vector value) const {
    stream_halves(row + first, rounded_for(row, value));
  }
};

// `visit` is inlined twice, and in the first copy the compiler knows that the register is full.
template <class Visit>
[[gnu::flatten]] inline void for_each_lanes(Range columns, Visit visit) {
  Index first = columns.begin;
  for (; first + vector_size <= columns.end; first += vector_size) {
    visit(Lanes(first, first + vector_size));
  }
  if (first < columns.end) visit(Lanes(first, columns.end));
}

GATEWORK_INLINE float sum_of_lanes(Vector value) {
  float lanes[vector_size];
  value.store_unaligned(lanes);
  // By halves, so that the additions do not all wait for one another.
#pragma GCC unroll 4
  for (Index half = vector_size / 2; half > 0; half /= 2) {
    for (Index lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

// The `Row` of maths/row.hpp.
struct RowOfLanes {
  using Value = Vector;

  template <class Visit>
  GATEWORK_INLINE static void each(Index width, Visit visit) {
    for_each_lanes({0, width}, visit);
  }
  GATEWORK_INLINE static float sum(Vector value) { return sum_of_lanes(value); }
};

GATEWORK_INLINE void copy_row(const float* from, Index width, float* to) {
  for_each_lanes({0, width}, [=](Lanes lanes) { lanes.store(to, lanes.load(from)); });
}

GATEWORK_INLINE void add_row(const float* from, Index width, float* to) {
  for_each_lanes({0, width},
                 [=](Lanes lanes) { lanes.store(to, lanes.load(to) + lanes.load(from)); });
}

GATEWORK_INLINE void prefetch_row(const float* row, Index width) {
  for (Index column = 0; column < width; column += line_size) __builtin_prefetch(row + column);
}

}  // namespace gatework::GATEWORK_ISA
