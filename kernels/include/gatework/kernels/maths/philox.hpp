// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): random numbers as a pure function of a
// key and a counter. With no state to carry, any thread of any device can draw any of them.
#pragma once

#include <cstdint>

#include "gatework/kernels/operations.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework::maths {

struct FourWords {
  std::uint32_t word[4];
};

GATEWORK_INLINE FourWords philox(FourWords counter, std::uint32_t key0, std::uint32_t key1) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t left = std::uint64_t{0xD2511F53} * counter.word[0];
    const std::uint64_t right = std::uint64_t{0xCD9E8D57} * counter.word[2];
    counter = {{static_cast<std::uint32_t>(right >> 32) ^ counter.word[1] ^ key0,
                static_cast<std::uint32_t>(right),
                static_cast<std::uint32_t>(left >> 32) ^ counter.word[3] ^ key1,
                static_cast<std::uint32_t>(left)}};
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return counter;
}

// Uniform in [0, 1).
GATEWORK_INLINE float unit_interval(std::uint32_t word) {
  return static_cast<float>(word >> 8) * 0x1p-24F;
}

// Dropout of the four units from 4 * `quad` on, in one row.
GATEWORK_INLINE void dropout_quad(const DropoutMask& mask, ConstMatrix x, Matrix y, Index row,
                                  Index quad) {
  const FourWords counter = {
      {static_cast<std::uint32_t>(quad),
       static_cast<std::uint32_t>(mask.position == nullptr ? 0 : mask.position[row]),
       static_cast<std::uint32_t>(mask.owner[row]), mask.step}};
  const FourWords random = mask.rate > 0 ? philox(counter, mask.seed, mask.layer) : FourWords{};
  const float gain = 1 / (1 - mask.rate);
  for (int lane = 0; lane < 4; ++lane) {
    const Index unit = 4 * quad + lane;
    const bool kept = unit_interval(random.word[lane]) >= mask.rate;
    if (unit < x.columns) y.row(row)[unit] = x.row(row)[unit] * (static_cast<float>(kept) * gain);
  }
}

}  // namespace gatework::maths
