// What the kernels need of AVX-512 beyond xsimd, on a processor with VNNI.
#pragma once

#include "cpu/isa/avx512/vectors.hpp"

namespace gatework::avx512_vnni {

constexpr int most_terms_a_word = 4;

// sums + the products of the words' terms, lane by lane. Of four terms, those of `word` are
// unsigned. These are not intrinsics because GCC can copy the sums before and after each.
template <int Terms>
GATEWORK_INLINE Integers dot(Integers sums, Integers word, Integers weights) {
  // NOLINTNEXTLINE(bugprone-branch-clone): the linter does not read inside the assembly
  if constexpr (Terms == 2) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(word), "v"(weights));
  } else {
    asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(word), "v"(weights));
  }
  return sums;
}

}  // namespace gatework::avx512_vnni
