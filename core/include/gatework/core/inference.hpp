// Runs a network that ends in logits over any number of examples, without training it.
#pragma once

#include <vector>

#include "gatework/core/network.hpp"
#include "gatework/core/votes.hpp"

namespace gatework {

// Throws unless the network gives one row of logits for each sequence.
Index class_count(const Network& network);

// An example's results do not depend on the other examples.
Votes collect_votes(Network& network, Dataset examples);
// [examples x classes], row after row.
std::vector<float> predict_probabilities(Network& network, Dataset examples);
Score evaluate(Network& network, Dataset examples);

}  // namespace gatework
