#include "gatework/core/random.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace gatework {

void Random::refill() {
  // Dropout's second key is a layer's number, so it never meets this one.
  constexpr std::uint32_t not_a_layer = 0xFFFFFFFF;
  const maths::FourWords counter = {{static_cast<std::uint32_t>(drawn_),
                                     static_cast<std::uint32_t>(drawn_ >> 32), index_,
                                     static_cast<std::uint32_t>(use_)}};
  block_ = maths::philox(counter, seed_, not_a_layer);
}

std::vector<float> Random::uniforms(std::size_t count, float limit) {
  std::vector<float> values(count);
  for (float& value : values) value = uniform(-limit, limit);
  return values;
}

// Box and Muller's transform.
float Random::normal() {
  const float radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
  return radius * std::cos(uniform(0, 2 * std::numbers::pi_v<float>));
}

void Random::shuffle(std::span<std::int32_t> values) {
  for (std::size_t left = values.size(); left > 1; --left) {
    std::swap(values[left - 1], values[below(left)]);
  }
}

}  // namespace gatework
