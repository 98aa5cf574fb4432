// What the kernels need of AVX-512 beyond xsimd, on a processor without VNNI.
#pragma once

#include "vectors.hpp"

namespace gatework::avx512 {

constexpr int most_terms_a_word = 2;

// sums + the products of the words' terms, lane by lane.
template <int Terms>
  requires(Terms == 2)
GATEWORK_INLINE Integers dot(Integers sums, Integers word, Integers weights) {
  sums =
      Integers(_mm512_add_epi32(__m512i(sums), _mm512_madd_epi16(__m512i(word), __m512i(weights))));
  asm("" : "+v"(sums));  // or the compiler regroups the additions, and runs out of registers
  return sums;
}

}  // namespace gatework::avx512
