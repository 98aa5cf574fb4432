// Runs a network over any number of examples, without training it.
#pragma once

#include <vector>

#include "gatework/core/loss.hpp"

namespace gatework {

// Throws unless the network gives one row of logits for each sequence.
Index class_count(const Network& network);

// Makes each batch of the `chosen` examples the network's current one in turn, and calls `use`.
void for_each_batch(Network& network, Dataset examples, Range chosen,
                    const std::function<void()>& use);

// The rows of the output, one after another. An example's do not depend on the other examples.
std::vector<float> predict(Network& network, Dataset examples);
std::vector<float> predict(Network& network, Dataset examples, Range chosen);
// The same, of a network that ends in logits.
Votes votes_of(const Network& network, std::vector<float> output);

Score evaluate(Network& network, Loss& loss, Dataset examples);
// By the `default_loss`.
Score evaluate(Network& network, Dataset examples);

}  // namespace gatework
