// What the two builds for AVX-512, with and without VNNI, have in common.
#pragma once

#include <xsimd/xsimd.hpp>

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/maths/philox.hpp"

namespace gatework::GATEWORK_ISA {

using Vector = xsimd::batch<float>;
using Integers = std::int32_t __attribute__((vector_size(64)));
using WideWords = std::uint64_t __attribute__((vector_size(64)));
constexpr int tile_rows = 6;        // 24 sums, 4 weights and an input in 32 registers
constexpr Index block_depth = 512;  // terms of a sum that a tile takes at a time

GATEWORK_INLINE Vector load_first(const float* from, int count) {
  return _mm512_maskz_loadu_ps((1U << count) - 1, from);
}

GATEWORK_INLINE void store_first(float* to, int count, Vector value) {
  _mm512_mask_storeu_ps(to, (1U << count) - 1, value);
}

GATEWORK_INLINE Integers round_to_integers(Vector value) {
  return Integers(_mm512_cvtps_epi32(value));
}

GATEWORK_INLINE std::int32_t largest_lane(Integers lanes) {
  return _mm512_reduce_max_epi32(__m512i(lanes));
}

GATEWORK_INLINE Integers load_halves(const void* words) {
  return Integers(_mm512_cvtepi16_epi32(_mm256_loadu_si256(static_cast<const __m256i*>(words))));
}

GATEWORK_INLINE void stream_halves(void* words, Integers lanes) {
  _mm256_stream_si256(static_cast<__m256i*>(words), _mm512_cvtepi32_epi16(__m512i(lanes)));
}

// The lanes' low bits, one after another, so many to a word.
template <int Terms>
GATEWORK_INLINE void store_terms(void* words, Integers lanes) {
  if constexpr (Terms == 2) {
    _mm256_storeu_si256(static_cast<__m256i*>(words), _mm512_cvtepi32_epi16(__m512i(lanes)));
  } else {
    _mm_storeu_si128(static_cast<__m128i*>(words), _mm512_cvtepi32_epi8(__m512i(lanes)));
  }
}

constexpr bool can_stream = true;
GATEWORK_INLINE void stream(float* to, Vector value) { _mm512_stream_ps(to, value); }
GATEWORK_INLINE void finish_streaming() { _mm_sfence(); }

}  // namespace gatework::GATEWORK_ISA

// These instructions return their second operand when either is NaN.
template <>
GATEWORK_INLINE gatework::GATEWORK_ISA::Vector gatework::maths::clamp(GATEWORK_ISA::Vector x,
                                                                      float low, float high) {
  return _mm512_max_ps(_mm512_set1_ps(low), _mm512_min_ps(_mm512_set1_ps(high), x));
}

// Here xsimd 8 would multiply and then add.
template <>
GATEWORK_INLINE gatework::GATEWORK_ISA::Vector gatework::maths::multiply_add(
    GATEWORK_ISA::Vector a, GATEWORK_ISA::Vector b, GATEWORK_ISA::Vector c) {
  return _mm512_fmadd_ps(a, b, c);
}

template <>
GATEWORK_INLINE gatework::GATEWORK_ISA::WideWords gatework::maths::multiply_low_halves(
    GATEWORK_ISA::WideWords word, std::uint32_t factor) {
  return GATEWORK_ISA::WideWords(_mm512_mul_epu32(__m512i(word), _mm512_set1_epi64(factor)));
}
