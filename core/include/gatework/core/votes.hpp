// From a network's logits to probabilities: the weighted sum over its voters, then softmax.
// Fitting the weights on held-out examples is calibration. With one voter it is temperature
// scaling.
#pragma once

#include <span>
#include <vector>

#include "gatework/core/loss.hpp"

namespace gatework {

// The answers that some examples should get.
struct Truth {
  std::span<const std::int32_t> labels;
  std::span<const float> class_weights;  // none means 1
};

struct Votes {
  Index voters = 1;
  Index columns = 1;          // each voter's logits
  std::vector<float> logits;  // [examples x voters x columns]

  [[nodiscard]] Index examples() const { return std::ssize(logits) / (voters * columns); }

  // The weighted sum, as one voter.
  [[nodiscard]] Votes combined(std::span<const float> weights) const;
  // [examples x classes]
  [[nodiscard]] std::vector<float> probabilities(std::span<const float> weights) const;
  [[nodiscard]] Score score(std::span<const float> weights, Truth truth) const;
  // The weights with the least loss, drawn toward the `usual` ones as if by a few more examples.
  // That keeps them above 0, and finite when no example is wrong.
  [[nodiscard]] std::vector<float> fit_weights(Truth truth, std::span<const float> usual) const;
};

}  // namespace gatework
