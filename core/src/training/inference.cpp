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

bool is_classification(Dataset examples) {
  return examples.inputs().empty() ||
         (examples.inputs()[0].targets.empty() && !examples.inputs()[0].per_step);
}

std::unique_ptr<Loss> loss_for(const Network& network, Dataset examples,
                               std::span<const float> class_weights) {
  if (!examples.inputs()[0].targets.empty()) {
    return std::make_unique<SquaredErrorLoss>(network.backend());
  }
  return std::make_unique<CrossEntropyLoss>(network.backend(), class_weights,
                                            std::ssize(network.vote_weights()));
}

void for_each_batch(Network& network, Dataset examples, Range chosen,
                    const std::function<void()>& use) {
  // Enough to keep the threads busy, in bounded memory.
  constexpr Index position_budget = 32'768;
  const Index example_budget = network.backend().device() == Device::cpu ? 1024 : 4096;
  std::vector<std::int32_t> next;
  while (chosen.size() > 0) {
    next.resize(std::min(chosen.size(), example_budget));
    std::iota(next.begin(), next.end(), chosen.begin);
    const auto batch = network.first_that_fit(examples, next, position_budget);
    network.load(examples, batch);
    use();
    chosen.begin += std::ssize(batch);
  }
}

std::vector<float> predict(Network& network, Dataset examples, Range chosen) {
  std::vector<float> all;
  for_each_batch(network, examples, chosen, [&] {
    const ConstMatrix y = network.forward();
    const Index size = y.rows * y.columns;
    all.resize(all.size() + size);
    network.backend().download(y, {all.data() + all.size() - size, y.rows, y.columns, y.columns});
  });
  return all;
}

std::vector<float> predict(Network& network, Dataset examples) {
  return predict(network, examples, {0, examples.size()});
}

Votes votes_of(const Network& network, std::vector<float> output) {
  const Index voters = std::ssize(network.vote_weights());
  return {voters, network.output().width / voters, std::move(output)};
}

Votes collect_votes(Network& network, Dataset examples) {
  class_count(network);
  return votes_of(network, predict(network, examples));
}

Score evaluate(Network& network, Dataset examples) {
  if (examples.size() == 0) return {};
  if (is_classification(examples)) {
    return collect_votes(network, examples).score(network.vote_weights(), {examples.labels()});
  }
  const std::unique_ptr<Loss> loss = loss_for(network, examples);
  for_each_batch(network, examples, {0, examples.size()},
                 [&] { loss->add(network.forward(), network.batch()); });
  return loss->score();
}

}  // namespace gatework
