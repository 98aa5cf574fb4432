// Seeded random numbers that are the same with every compiler and standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>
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
  std::vector<float> uniforms(std::size_t count, float limit = 1) {
    std::vector<float> values(count);
    for (float& value : values) value = uniform(-limit, limit);
    return values;
  }
  // Box and Muller's transform.
  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
    return radius * std::cos(uniform(0, 2 * std::numbers::pi_v<float>));
  }
  void shuffle(std::span<std::int32_t> values) {
    for (std::size_t left = values.size(); left > 1; --left) {
      std::swap(values[left - 1], values[below(left)]);
    }
  }

 private:
  void refill() {
    // Dropout's second key is a layer's number, so it never meets this one.
    constexpr std::uint32_t not_a_layer = 0xFFFFFFFF;
    const maths::FourWords counter = {{static_cast<std::uint32_t>(drawn_),
                                       static_cast<std::uint32_t>(drawn_ >> 32), index_,
                                       static_cast<std::uint32_t>(use_)}};
    block_ = maths::philox(counter, seed_, not_a_layer);
  }

  std::uint32_t seed_;
  Use use_;
  std::uint32_t index_;
  std::uint64_t drawn_ = 0;
  maths::FourWords block_ = {};
};

}  // namespace gatework
