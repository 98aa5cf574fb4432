// What the kernels need of AVX-512 beyond xsimd.
#pragma once

#include <xsimd/xsimd.hpp>

#include "gatework/kernels/maths/activation.hpp"
#include "gatework/kernels/maths/philox.hpp"

namespace gatework::avx512 {

using Vector = xsimd::batch<float>;
using WideWords = std::uint64_t __attribute__((vector_size(64)));
constexpr int tile_rows = 6;  // 24 sums, 4 weights and an input in 32 registers
constexpr Index block_depth =
    512;  // terms of a sum that are taken before going on to the next tile

GATEWORK_INLINE Vector load_first(const float* from, int count) {
  return _mm512_maskz_loadu_ps((1U << count) - 1, from);
}

GATEWORK_INLINE void store_first(float* to, int count, Vector value) {
  _mm512_mask_storeu_ps(to, (1U << count) - 1, value);
}

constexpr bool can_stream = true;
GATEWORK_INLINE void stream(float* to, Vector value) { _mm512_stream_ps(to, value); }
GATEWORK_INLINE void finish_streaming() { _mm_sfence(); }

}  // namespace gatework::avx512

// These instructions return their second operand when either is NaN.
template <>
GATEWORK_INLINE gatework::avx512::Vector gatework::maths::clamp(avx512::Vector x, float low,
                                                                float high) {
  return _mm512_max_ps(_mm512_set1_ps(low), _mm512_min_ps(_mm512_set1_ps(high), x));
}

// Here xsimd 8 would multiply and then add.
template <>
GATEWORK_INLINE gatework::avx512::Vector gatework::maths::multiply_add(avx512::Vector a,
                                                                       avx512::Vector b,
                                                                       avx512::Vector c) {
  return _mm512_fmadd_ps(a, b, c);
}

template <>
GATEWORK_INLINE gatework::avx512::WideWords gatework::maths::multiply_low_halves(
    avx512::WideWords word, std::uint32_t factor) {
  return avx512::WideWords(_mm512_mul_epu32(__m512i(word), _mm512_set1_epi64(factor)));
}
