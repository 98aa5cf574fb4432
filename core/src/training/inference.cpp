#include "gatework/core/inference.hpp"

#include <numeric>

#include "gatework/kernels/error.hpp"

namespace gatework {

Index class_count(const Network& network) {
  if (network.output().rows != Rows::sequences) {
    throw Error(
        "to classify, the layers must reduce each sequence to one vector; end with a mean, a "
        "maximum, or a recurrent layer that does not have all_steps set");
  }
  return classes_of(network.output().width / network.calibration().voters());
}

void for_each_batch(Network& network, Dataset examples, Range chosen,
                    const std::function<void()>& use) {
  const Index example_budget = network.backend().device() == Device::cpu ? 1024 : 4096;
  std::vector<std::int32_t> next;
  while (chosen.size() > 0) {
    next.resize(std::min(chosen.size(), example_budget));
    std::iota(next.begin(), next.end(), chosen.begin);
    const auto batch = network.first_that_fit(examples, next, network.batch_positions());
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
  class_count(network);
  const Index voters = network.calibration().voters();
  return {voters, network.output().width / voters, std::move(output)};
}

Score evaluate(Network& network, Loss& loss, Dataset examples) {
  if (examples.size() == 0) return {};
  return loss.validate({network, examples, [&] { return predict(network, examples); }}).score;
}

Score evaluate(Network& network, Dataset examples) {
  return evaluate(network, *default_loss(network, examples), examples);
}

}  // namespace gatework
