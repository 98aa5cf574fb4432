// Runs a network over any number of examples, without training it.
#pragma once

#include <vector>

#include "gatework/core/network.hpp"
#include "gatework/core/votes.hpp"

namespace gatework {

// Throws unless the network gives one row of logits for each sequence.
Index class_count(const Network& network);

// Whether the examples have one label each, and not targets or an answer for each step.
bool is_classification(Dataset examples);
// Squared error if they have targets, and otherwise cross-entropy.
std::unique_ptr<Loss> loss_for(const Network& network, Dataset examples,
                               std::span<const float> class_weights = {});

// Makes each batch of the `chosen` examples the network's current one in turn, and calls `use`.
void for_each_batch(Network& network, Dataset examples, Range chosen,
                    const std::function<void()>& use);

// The rows of the output, one after another. An example's do not depend on the other examples.
std::vector<float> predict(Network& network, Dataset examples);
std::vector<float> predict(Network& network, Dataset examples, Range chosen);
// The same, of a network that ends in logits.
Votes votes_of(const Network& network, std::vector<float> output);
Votes collect_votes(Network& network, Dataset examples);
// By the loss that `train` would use.
Score evaluate(Network& network, Dataset examples);

}  // namespace gatework
