// Sequences for a network to read, in the host's memory.
#pragma once

#include <cstdint>
#include <span>

#include "gatework/kernels/view.hpp"

namespace gatework {

// What a network reads at each position: a token, or a vector of numbers. Set one of the two.
struct Input {
  Index vocabulary = 0;  // tokens are below this. Prediction is faster if frequent ones are low
  Index features = 0;
};

// A view of sequences laid end to end, with no padding. An empty sequence is legal.
struct Examples {
  std::span<const std::int64_t> offsets;  // example e is positions offsets[e] to offsets[e + 1]
  std::span<const std::int32_t> tokens;   // one for each position
  std::span<const float> features;        // or Input::features for each position
  std::span<const std::int32_t> labels;   // a class for each example; not needed to predict

  [[nodiscard]] Index size() const { return offsets.empty() ? 0 : std::ssize(offsets) - 1; }
  [[nodiscard]] Index length(Index example) const {
    return offsets[example + 1] - offsets[example];
  }
};

}  // namespace gatework
