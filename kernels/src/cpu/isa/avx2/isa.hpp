// What the kernels need of AVX2 beyond xsimd.
#pragma once

#include <xsimd/xsimd.hpp>

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/maths/philox.hpp"

namespace gatework::avx2 {

using Vector = xsimd::batch<float>;
using Integers = std::int32_t __attribute__((vector_size(32)));
using WideWords = std::uint64_t __attribute__((vector_size(32)));
constexpr int tile_rows = 3;        // 12 sums, 3 inputs and a weight in 16 registers
constexpr Index block_depth = 128;  // terms of a sum that a tile takes at a time

GATEWORK_INLINE __m256i first_lanes(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

GATEWORK_INLINE Vector load_first(const float* from, int count) {
  return _mm256_maskload_ps(from, first_lanes(count));
}

// In pieces of four, two and one, because a masked store takes AMD's processors some 12 cycles.
GATEWORK_INLINE void store_first(float* to, int count, Vector value) {
  __m128 rest = _mm256_castps256_ps128(value);
  if ((count & 4) != 0) {
    _mm_storeu_ps(to, rest);
    rest = _mm256_extractf128_ps(value, 1);
  }
  if ((count & 2) != 0) {
    _mm_storeu_si64(to + (count & 4), _mm_castps_si128(rest));
    rest = _mm_movehl_ps(rest, rest);
  }
  if ((count & 1) != 0) _mm_store_ss(to + (count & 6), rest);
}

constexpr int most_terms_a_word = 2;

// sums + the products of the words' terms, lane by lane.
template <int Terms>
  requires(Terms == 2)
GATEWORK_INLINE Integers dot(Integers sums, Integers word, Integers weights) {
  sums =
      Integers(_mm256_add_epi32(__m256i(sums), _mm256_madd_epi16(__m256i(word), __m256i(weights))));
  asm("" : "+x"(sums));  // or the compiler regroups the additions, and runs out of registers
  return sums;
}

GATEWORK_INLINE Integers round_to_integers(Vector value) {
  return Integers(_mm256_cvtps_epi32(value));
}

GATEWORK_INLINE std::int32_t largest_lane(Integers lanes) {
  const auto all = __m256i(lanes);
  __m128i some = _mm_max_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
  some = _mm_max_epi32(some, _mm_unpackhi_epi64(some, some));
  return _mm_cvtsi128_si32(_mm_max_epi32(some, _mm_srli_epi64(some, 32)));
}

GATEWORK_INLINE __m128i halves_of(Integers lanes) {
  const auto all = __m256i(lanes);
  return _mm_packs_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
}

GATEWORK_INLINE Integers load_halves(const void* words) {
  return Integers(_mm256_cvtepi16_epi32(_mm_loadu_si128(static_cast<const __m128i*>(words))));
}

GATEWORK_INLINE void stream_halves(void* words, Integers lanes) {
  _mm_stream_si128(static_cast<__m128i*>(words), halves_of(lanes));
}

// The lanes' low bits, one after another, so many to a word.
template <int Terms>
  requires(Terms == 2)
GATEWORK_INLINE void store_terms(void* words, Integers lanes) {
  _mm_storeu_si128(static_cast<__m128i*>(words), halves_of(lanes));
}

constexpr bool can_stream = true;
GATEWORK_INLINE void stream(float* to, Vector value) { _mm256_stream_ps(to, value); }
GATEWORK_INLINE void finish_streaming() { _mm_sfence(); }

}  // namespace gatework::avx2

// These instructions return their second operand when either is NaN.
template <>
GATEWORK_INLINE gatework::avx2::Vector gatework::maths::clamp(avx2::Vector x, float low,
                                                              float high) {
  return _mm256_max_ps(_mm256_set1_ps(low), _mm256_min_ps(_mm256_set1_ps(high), x));
}

template <>
GATEWORK_INLINE gatework::avx2::WideWords gatework::maths::multiply_low_halves(
    avx2::WideWords word, std::uint32_t factor) {
  return avx2::WideWords(_mm256_mul_epu32(__m256i(word), _mm256_set1_epi64x(factor)));
}
