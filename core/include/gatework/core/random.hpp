// Seeded random numbers that are the same with every compiler and standard library.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gatework/kernels/maths/philox.hpp"

namespace gatework {

class Random {
 public:
  // What the numbers are for. Each use, and each index within a use, has a stream of its own.
  enum class Use : std::uint32_t { other, weights, batches };

  explicit Random(std::uint32_t seed, Use use = Use::other, std::uint32_t index = 0)
      : seed_(seed), use_(use), index_(index) {}

  std::uint32_t next() {
    if (drawn_ % 4 == 0) refill();
    return block_.word[drawn_++ % 4];
  }
  // From 0 up to but not including `limit`.
  std::uint32_t below(std::uint32_t limit) { return std::uint64_t{next()} * limit >> 32; }
  float uniform(float low, float high) { return low + (high - low) * maths::unit_interval(next()); }
  // That many, between -limit and limit.
  std::vector<float> uniforms(std::size_t count, float limit = 1);
  float normal();
  void shuffle(std::span<std::int32_t> values);

 private:
  void refill();

  std::uint32_t seed_;
  Use use_;
  std::uint32_t index_;
  std::uint64_t drawn_ = 0;
  maths::FourWords block_ = {};
};

}  // namespace gatework
