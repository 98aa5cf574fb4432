// What the kernels need of AVX2 beyond xsimd.
#pragma once

#include <xsimd/xsimd.hpp>

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/maths/philox.hpp"

namespace gatework::avx2 {

using Vector = xsimd::batch<float>;
using WideWords = std::uint64_t __attribute__((vector_size(32)));
constexpr int tile_rows = 3;  // 12 sums, 3 inputs and a weight in 16 registers
constexpr Index block_depth =
    128;  // terms of a sum that are taken before going on to the next tile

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
