// Tests a network's backward pass against finite differences of its forward pass.
#pragma once

#include <string>
#include <vector>

#include "gatework/core/network.hpp"

namespace gatework {

struct GradientError {
  std::string name;  // of a parameter, or "features"
  // The worst gap between the two slopes along a few random directions, as a share of the size
  // that such slopes have. In fp32, a right gradient of a smooth function gives under 0.003.
  double error = 0;
};

// For each parameter that is trainable, and for the first input if that is of features. The loss is
// a random weighted sum of the outputs, with dropout on. Values are left as they were, and
// gradients at zero. Keep the examples few and short.
std::vector<GradientError> check_gradients(Network& network, Dataset examples,
                                           std::uint32_t seed = 1);

}  // namespace gatework
