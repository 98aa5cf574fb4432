// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): random numbers as a pure function of a
// key and a counter. With no state to carry, any thread of any device can draw any of them.
#pragma once

#include <cstdint>

#include "gatework/kernels/row_operations.hpp"

namespace gatework::maths {

template <class Word>
struct Four {
  Word word[4];
};
using FourWords = Four<std::uint32_t>;

// The whole product of the low 32 bits of each. A SIMD type may have its own specialisation.
template <class Wide>
GATEWORK_INLINE Wide multiply_low_halves(Wide word, std::uint32_t factor) {
  return (word & 0xFFFFFFFF) * factor;
}

// `Wide` is 64 bits, or a SIMD register of such. Only the low 32 bits of a word count.
template <class Wide>
GATEWORK_INLINE Four<Wide> philox_rounds(Four<Wide> counter, std::uint32_t key0,
                                         std::uint32_t key1) {
  for (int round = 0; round < 10; ++round) {
    const Wide left = multiply_low_halves(counter.word[0], 0xD2511F53);
    const Wide right = multiply_low_halves(counter.word[2], 0xCD9E8D57);
    counter = {{(right >> 32) ^ (counter.word[1] ^ key0), right,
                (left >> 32) ^ (counter.word[3] ^ key1), left}};
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return counter;
}

GATEWORK_INLINE FourWords philox(FourWords counter, std::uint32_t key0, std::uint32_t key1) {
  const std::uint32_t* in = counter.word;
  const auto wide = philox_rounds<std::uint64_t>({{in[0], in[1], in[2], in[3]}}, key0, key1);
  for (int at = 0; at < 4; ++at) counter.word[at] = static_cast<std::uint32_t>(wide.word[at]);
  return counter;
}

// Uniform in [0, 1).
GATEWORK_INLINE float unit_interval(std::uint32_t word) {
  return static_cast<float>(word >> 8) * 0x1p-24F;
}

// A run's values are numbered row after row. One draw decides eight of them, with 16 bits each.
constexpr int values_per_draw = 8;

template <class Wide>
GATEWORK_INLINE Four<Wide> dropout_draw(const DropoutMask& mask, Index run, Wide draw) {
  const Wide owner = Wide{} + static_cast<std::uint32_t>(mask.owners[run]);
  return philox_rounds<Wide>({{draw, draw >> 32, owner, Wide{} + mask.step}}, mask.seed,
                             mask.layer);
}

// What a value is multiplied by, given its 16 bits.
class DropoutFactor {
 public:
  GATEWORK_INLINE explicit DropoutFactor(float rate)
      : least_kept_(static_cast<int>(rate * 65536)), gain_(1 / (1 - rate)) {}

  GATEWORK_INLINE float operator()(std::uint16_t bits) const {
    return bits < least_kept_ ? 0 : gain_;
  }

 private:
  int least_kept_;
  float gain_;
};

}  // namespace gatework::maths
