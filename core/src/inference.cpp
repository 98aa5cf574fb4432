#include "gatework/core/inference.hpp"

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/maths/cross_entropy.hpp"

namespace gatework {
namespace {

// Calls use(logits) for runs of examples: enough to keep the threads busy, in bounded memory.
template <class Use>
void for_each_batch(Network& network, const Examples& examples, Use use) {
  constexpr Index position_budget = 32'768;
  constexpr std::size_t example_budget = 4096;
  std::vector<std::int32_t> chosen;
  for (Index next = 0; next < examples.size();) {
    chosen.clear();
    Index positions = 0;
    for (; next < examples.size() && chosen.size() < example_budget; ++next) {
      positions += examples.length(next);
      if (positions > position_budget && !chosen.empty()) break;
      chosen.push_back(next);
    }
    network.load(examples, chosen);
    use(network.forward());
  }
}

}  // namespace

Index class_count(const Network& network) {
  if (network.output().rows != Rows::sequences) {
    throw Error(
        "to classify, the layers must reduce each sequence to one vector; end with a mean, a "
        "maximum, or an LSTM that does not have all_steps set");
  }
  return classes_of(network.output().width);
}

std::vector<float> predict_probabilities(Network& network, const Examples& examples) {
  std::vector<float> probabilities;
  probabilities.reserve(examples.size() * class_count(network));
  for_each_batch(network, examples, [&](ConstMatrix on_device) {
    const std::vector<float> logits = download(network.backend(), on_device);
    for (Index row = 0; row < on_device.rows; ++row) {
      const maths::Softmax softmax(&logits[row * on_device.columns], on_device.columns);
      for (Index k = 0; k < softmax.classes(); ++k) probabilities.push_back(softmax.probability(k));
    }
  });
  return probabilities;
}

Score evaluate(Network& network, const Examples& examples) {
  class_count(network);
  CrossEntropyLoss loss(network.backend());
  for_each_batch(network, examples, [&](ConstMatrix logits) { loss.add(logits, network.batch()); });
  return loss.score();
}

}  // namespace gatework
