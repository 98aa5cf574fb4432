// Each recipe's network against Keras, from the files that tests/golden/make_keras_golden.py
// writes.
#include <deque>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gatework/core/safetensors.hpp"
#include "gatework/nlp/recipe.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

void check_against_keras(const std::string& name, int columns, std::vector<std::string> changes) {
  const SafetensorsFile golden(source_file("tests/golden/keras_" + name + ".safetensors"));
  changes.emplace_back("training.update_all_rows=true");
  const Recipe recipe = load_recipe(name, changes);

  const bool has_ngrams = recipe.find<EmbeddingRules>()->ngrams.enabled;
  std::vector<Input> sizes(columns, {.vocabulary = 20});
  if (has_ngrams) sizes.push_back({.vocabulary = 20, .bag = true});

  std::deque<RandomExamples> data;
  std::vector<Examples> inputs;
  for (int number = 1; number <= std::ssize(sizes); ++number) {
    Random unused(0);
    RandomExamples& input = data.emplace_back(
        unused, Input{}, integers(golden.floats(fmt::format("lengths{}", number))));
    input.tokens = integers(golden.floats(fmt::format("tokens{}", number)));
    input.labels = integers(golden.floats("labels"));
    inputs.push_back(input);
  }
  Lexicon lexicon;
  if (has_ngrams) {
    inputs.back().weights = golden.floats("weights2");
    for (int token = 0; token < 20; ++token)
      lexicon.add(integers(golden.floats("lexicon").subspan(4 * token, 4)));
    inputs.front().lexicon = &lexicon;
  }

  for_each_backend([&](Backend& backend) {
    const auto network = build_network(recipe, sizes, backend);
    golden.load(network->parameters());
    network->load(inputs, data[0].all);
    CHECK_LT(largest_error(download(backend, network->forward()), golden.floats("logits")), 2e-6);

    Adam adam(network->parameters(), recipe.training.adam);
    CrossEntropyLoss loss(backend, {}, network->calibration().voters());
    std::vector<double> losses;
    for (int step = 0; step < 10; ++step) {
      loss.reset();
      network->load(inputs, std::span(data[0].all).subspan(step % 2 * 3, 3));
      network->backward(loss.add(network->forward(training), network->batch()));
      adam.step();
      losses.push_back(loss.score().loss);
    }
    CHECK_LT(largest_error(losses, golden.floats("losses")), 2e-6);
  });
}

TEST_CASE("bilstm follows Keras through ten steps") {
  check_against_keras("bilstm", 1, {"embedding1.width=6", "lstm1.hidden=5", "dense1.units=7"});
}

TEST_CASE("stacked-lstm follows Keras through ten steps") {
  check_against_keras("stacked-lstm", 1,
                      {"embedding1.width=6", "lstm1.hidden=5", "lstm2.hidden=4", "dense1.units=8",
                       "dense2.units=7", "dropout1.rate=0", "dropout2.rate=0", "dropout3.rate=0"});
}

TEST_CASE("average on two columns follows Keras through ten steps") {
  check_against_keras("average", 2, {"dropout1.rate=0", "dropout2.rate=0"});
}

// Keras has one learning rate and one epsilon for all layers.
TEST_CASE("default follows Keras through ten steps") {
  check_against_keras("default", 1,
                      {"embedding1.width=6", "lstm1.hidden=5", "feature_dropout1.rate=0",
                       "dropout1.rate=0", "ngrams.rate_factor=1", "ngrams.epsilon=0",
                       "embedding1.epsilon=0", "lstm1.recurrent_dropout=0"});
}

}  // namespace
}  // namespace gatework::test
