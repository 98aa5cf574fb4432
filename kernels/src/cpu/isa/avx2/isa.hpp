// What the kernels need of AVX2 beyond xsimd.
#pragma once

#include <xsimd/xsimd.hpp>

#include "gatework/kernels/maths/activation.hpp"

namespace gatework::avx2 {

using Vector = xsimd::batch<float>;
constexpr int tile_rows = 3;  // 12 sums, 3 inputs and a weight in 16 registers
constexpr Index block_depth =
    128;  // terms of a sum that are taken before going on to the next tile

GATEWORK_INLINE __m256i first_lanes(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

GATEWORK_INLINE Vector load_first(const float* from, int count) {
  return _mm256_maskload_ps(from, first_lanes(count));
}

GATEWORK_INLINE void store_first(float* to, int count, Vector value) {
  _mm256_maskstore_ps(to, first_lanes(count), value);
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
