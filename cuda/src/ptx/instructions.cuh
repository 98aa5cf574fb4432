// The instructions that CUDA C++ has no words for. The emulation has a file of the same name.
#pragma once

#include <cstdint>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace gatework::cuda {

enum class Half : std::uint8_t { fp16, bf16 };

template <Half Format>
__device__ std::uint16_t round_to(float value) {
  if constexpr (Format == Half::fp16) {
    return __half_as_ushort(__float2half_rn(value));
  } else {
    return __bfloat16_as_ushort(__float2bfloat16_rn(value));
  }
}

// sums += a b on a tensor core, where a is 16 x 16 and b is 16 x 8. All of a warp's lanes call it,
// each with its fragment of the three. With g = lane / 4 and t = 2 * (lane % 4), those are:
//
//   a     (g, t)  (g + 8, t)  (g, t + 8)  (g + 8, t + 8)   each with the element to its right
//   b     (t, g)  (t + 8, g)                               each with the element below it
//   sums  (g, t)  (g, t + 1)  (g + 8, t)  (g + 8, t + 1)
template <Half Format>
__device__ void multiply_tile(uint4 a, uint2 b, float4& sums) {
#if __CUDA_ARCH__ >= 800
#define GATEWORK_MMA(type)                                         \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type       \
      ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)     \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))
  if constexpr (Format == Half::fp16) {
    GATEWORK_MMA("f16");
  } else {
    GATEWORK_MMA("bf16");
  }
#undef GATEWORK_MMA
#else
  __trap();  // older cards run `mixed` as fp32
#endif
}

// Starts to bring an address from main memory into the cache that all multiprocessors share.
__device__ inline void prefetch(const float* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(address)));
}

// Adds 1 to a count and waits for it to reach `expected`. Whatever the others had written when they
// added theirs can then be read.
__device__ inline void arrive_and_wait(unsigned* count, unsigned expected) {
  const auto address = __cvta_generic_to_global(count);
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(address) : "memory");
  unsigned seen = 0;
  do {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(address) : "memory");
  } while (static_cast<int>(seen - expected) < 0);
}

}  // namespace gatework::cuda
