// Whole networks against PyTorch, from the files that tests/golden/make_golden.py writes.
#include <doctest/doctest.h>

#include "gatework/core/adam.hpp"
#include "gatework/core/loss.hpp"
#include "gatework/core/safetensors.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

template <class HiddenActivation>
void check_against(const std::string& name, bool bidirectional, int logits, AdamSettings settings) {
  const SafetensorsFile golden(source_file("tests/golden/" + name + ".safetensors"));
  Random unused(0);
  RandomExamples examples(unused, {}, integers(golden.floats("lengths")));
  examples.tokens = integers(golden.floats("tokens"));
  examples.labels = integers(golden.floats("labels"));

  for_each_backend([&](Backend& backend) {
    Network network(backend, {.vocabulary = 30});
    network.add<Embedding>({.width = 6});
    network.add<Lstm>({.hidden = 5, .bidirectional = bidirectional, .all_steps = true});
    network.add<Lstm>({.hidden = 5, .bidirectional = bidirectional});
    network.add<Dense>({.units = 7});
    network.add<HiddenActivation>();
    network.add<Dense>({.units = logits});
    golden.load(network.parameters());
    CrossEntropyLoss loss(backend);
    const auto find_gradients = [&](std::span<const std::int32_t> chosen) {
      loss.reset();
      network.load(examples, chosen);
      network.backward(loss.add(network.forward(training), network.batch()));
      return loss.score().loss;
    };

    CHECK_LT(largest_error(forward(network, examples, {}), golden.floats("logits")), 1e-6);
    find_gradients(examples.all);
    for (Parameter& parameter : network.parameters()) {
      INFO(parameter.name());
      const auto expected = golden.floats("gradient." + parameter.name());
      CHECK_LT(relative_error(parameter.gradient().download(), expected), 1e-5);
      backend.zero(parameter.gradient().view());
      parameter.forget_touched_rows();
    }

    Adam adam(network.parameters(), settings);
    std::vector<double> losses;
    for (int step = 0; step < 10; ++step) {
      losses.push_back(find_gradients(std::span(examples.all).subspan(step % 2 * 4, 4)));
      adam.step();
    }
    CHECK_LT(largest_error(losses, golden.floats("losses")), 1e-6);
    for (const Parameter& parameter : network.parameters()) {
      INFO(parameter.name());
      const auto expected = golden.floats("trained." + parameter.name());
      CHECK_LT(largest_error(parameter.values().download(), expected), 5e-6);
    }
  });
}

TEST_CASE("a stacked BiLSTM with binary cross-entropy follows PyTorch through ten Adam steps") {
  check_against<Relu>("binary_adam", true, 1,
                      {.learning_rate = 0.01,
                       .epsilon = 1e-4,
                       .epsilon_after_correction = true,
                       .update_all_rows = true});
}

TEST_CASE("a stacked LSTM with softmax follows PyTorch through ten SparseAdam steps") {
  check_against<Sigmoid>("softmax_sparse_adam", false, 3, {.learning_rate = 0.01, .epsilon = 1e-4});
}

}  // namespace
}  // namespace gatework::test
