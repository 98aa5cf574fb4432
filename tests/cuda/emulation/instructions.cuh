// Stands in for cuda/src/ptx/instructions.cuh, which describes these.
#pragma once

#include <cstdint>

#include "cuda_runtime.h"

namespace gatework::cuda {

enum class Half : std::uint8_t { fp16, bf16 };

template <Half Format>
std::uint16_t round_to(float value);

template <Half Format>
void multiply_tile(uint4 a, uint2 b, float4& sums);

// A card ignores a bad address. Reading it here shows that none is asked for.
inline void prefetch(const float* address) {
  static_cast<void>(*static_cast<const volatile float*>(address));
}

void arrive_and_wait(unsigned* count, unsigned expected);

}  // namespace gatework::cuda
