#include "gatework/core/inference.hpp"

#include <numeric>

#include "gatework/kernels/error.hpp"

namespace gatework {

Index class_count(const Network& network) {
  if (network.output().rows != Rows::sequences) {
    throw Error(
        "to classify, the layers must reduce each sequence to one vector; end with a mean, a "
        "maximum, or an LSTM that does not have all_steps set");
  }
  return classes_of(network.output().width / std::ssize(network.vote_weights()));
}

Votes collect_votes(Network& network, Dataset examples) {
  // Enough to keep the threads busy, in bounded memory.
  constexpr Index position_budget = 32'768;
  constexpr std::size_t example_budget = 4096;
  class_count(network);
  const Index width = network.output().width;
  const Index voters = std::ssize(network.vote_weights());
  Votes votes = {voters, width / voters, std::vector<float>(examples.size() * width)};
  std::vector<std::int32_t> all(examples.size());
  std::iota(all.begin(), all.end(), 0);
  for (std::span<const std::int32_t> left = all; !left.empty();) {
    const auto chosen = network.first_that_fit(
        examples, left.first(std::min(left.size(), example_budget)), position_budget);
    left = left.subspan(chosen.size());
    network.load(examples, chosen);
    network.backend().download(network.forward(), {&votes.logits[chosen.front() * width],
                                                   std::ssize(chosen), width, width});
  }
  return votes;
}

std::vector<float> predict_probabilities(Network& network, Dataset examples) {
  return collect_votes(network, examples).probabilities(network.vote_weights());
}

Score evaluate(Network& network, Dataset examples) {
  if (examples.size() == 0) return {};
  return collect_votes(network, examples).score(network.vote_weights(), {examples.labels()});
}

}  // namespace gatework
