// Runs a network that ends in logits over any number of examples, without training it.
#pragma once

#include <vector>

#include "gatework/core/loss.hpp"
#include "gatework/core/network.hpp"

namespace gatework {

// Throws unless the network gives one row of logits for each sequence.
Index class_count(const Network& network);

// [examples x classes], row after row. An example's row does not depend on the other examples.
std::vector<float> predict_probabilities(Network& network, const Examples& examples);

Score evaluate(Network& network, const Examples& examples);

}  // namespace gatework
