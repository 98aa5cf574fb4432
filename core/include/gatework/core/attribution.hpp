// Shares a network's score for one example among its tokens, by integrated gradients (Sundararajan,
// Taly and Yan, 2017). With every embedding x scaled by a, the score goes from F(0) to F(1), and
//
//   a token's share = x . the integral over a of dF/dx
//
// so the shares add up to F(1) - F(0).
#pragma once

#include <vector>

#include "gatework/core/network.hpp"

namespace gatework {

struct Attribution {
  std::vector<std::vector<float>> shares;  // for each input, for each of its tokens
  double baseline = 0;                     // F(0)
  double score = 0;                        // F(1)
};

// The score is the sum of the network's outputs times `weights`. Every input must be of tokens.
// The integral is refined until the shares add up to within 0.5%, or it has 256 points.
Attribution integrate_gradients(Network& network, Dataset examples, Index example,
                                std::span<const float> weights);

}  // namespace gatework
