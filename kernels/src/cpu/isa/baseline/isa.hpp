// What the kernels need beyond xsimd, with only the instructions that every processor of the
// architecture has: SSE2 on x86-64 and NEON on Arm.
#pragma once

#include <algorithm>
#include <cstring>

#include <xsimd/xsimd.hpp>

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/maths/philox.hpp"

namespace gatework::baseline {

using Vector = xsimd::batch<float>;
using Integers = std::int32_t __attribute__((vector_size(16)));
using WideWords = std::uint64_t __attribute__((vector_size(16)));
#ifdef __aarch64__
constexpr int tile_rows = 5;  // 20 sums, 5 inputs and a weight in 32 registers
#else
constexpr int tile_rows = 2;  // 8 sums, 2 inputs, a weight and a product in 16 registers
#endif
constexpr Index block_depth = 256;  // terms of a sum that a tile takes at a time

GATEWORK_INLINE Vector load_first(const float* from, int count) {
  float lanes[Vector::size] = {};
  std::memcpy(lanes, from, count * sizeof(float));
  return Vector::load_unaligned(lanes);
}

GATEWORK_INLINE void store_first(float* to, int count, Vector value) {
  float lanes[Vector::size];
  value.store_unaligned(lanes);
  std::memcpy(to, lanes, count * sizeof(float));
}

// sums + the products of the words' terms, lane by lane.
template <int Terms>
Integers dot(Integers sums, Integers word, Integers weights);

#ifdef __aarch64__
constexpr int most_terms_a_word = 1;  // NEON multiplies 16-bit integers no faster than floats

GATEWORK_INLINE Integers round_to_integers(Vector value) { return Integers(vcvtnq_s32_f32(value)); }
#else
constexpr int most_terms_a_word = 2;

GATEWORK_INLINE Integers round_to_integers(Vector value) {
  return Integers(_mm_cvtps_epi32(value));
}

template <>
GATEWORK_INLINE Integers dot<2>(Integers sums, Integers word, Integers weights) {
  sums = Integers(_mm_add_epi32(__m128i(sums), _mm_madd_epi16(__m128i(word), __m128i(weights))));
  asm("" : "+x"(sums));  // or the compiler regroups the additions, and runs out of registers
  return sums;
}
#endif

using Halves = std::int16_t __attribute__((vector_size(8), aligned(2), may_alias));

// The lanes' low bits, one after another, so many to a word.
template <int Terms>
  requires(Terms == 2)
GATEWORK_INLINE void store_terms(void* words, Integers lanes) {
  *static_cast<Halves*>(words) = __builtin_convertvector(lanes, Halves);
}

GATEWORK_INLINE Integers load_halves(const void* words) {
  return __builtin_convertvector(*static_cast<const Halves*>(words), Integers);
}

GATEWORK_INLINE void stream_halves(void* words, Integers lanes) { store_terms<2>(words, lanes); }

GATEWORK_INLINE std::int32_t largest_lane(Integers lanes) {
  return std::max(std::max(lanes[0], lanes[1]), std::max(lanes[2], lanes[3]));
}

constexpr bool can_stream = false;
GATEWORK_INLINE void stream(float* to, Vector value) { value.store_aligned(to); }
GATEWORK_INLINE void finish_streaming() {}

}  // namespace gatework::baseline

template <>
GATEWORK_INLINE gatework::baseline::Vector gatework::maths::clamp(baseline::Vector x, float low,
                                                                  float high) {
  using V = baseline::Vector;
  return xsimd::select(x < V(low), V(low), xsimd::select(x > V(high), V(high), x));
}

// On Arm, xsimd 8 multiplies by an estimated reciprocal, and a / a can come out above 1.
template <>
GATEWORK_INLINE gatework::baseline::Vector gatework::maths::quotient(baseline::Vector dividend,
                                                                     baseline::Vector divisor) {
  using Register = baseline::Vector::register_type;
  return Register(dividend) / Register(divisor);
}
