// Building, initialising and training networks, and what happens when that is done wrongly.
#include <array>

#include <doctest/doctest.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/layers/spread.hpp"
#include "gatework/core/trainer.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

struct Fixture {
  std::unique_ptr<Backend> backend = make_backend();
  Network network{*backend, {.vocabulary = 10}};
  Random random{1};
  RandomExamples examples{random, {.vocabulary = 10}, std::vector(400, 12)};
};

TEST_CASE_FIXTURE(Fixture, "an LSTM learns to recall a sequence's first token") {
  for (const int example : examples.all)
    examples.labels[example] = examples.tokens[12 * example] % 3;
  network.add<Embedding>({.width = 8});
  network.add<Lstm>({.hidden = 24});
  network.add<Dense>({.units = 3});
  network.parameters().initialise(1);
  const Examples all = examples;
  const Examples first = {all.offsets.first(301), all.tokens, {}, all.labels.first(300)};
  const Examples rest = {all.offsets.subspan(300), all.tokens, {}, all.labels.subspan(300)};
  const auto history = train(network, first, rest,
                             {.epochs = 40, .batch_size = 16, .adam = {.learning_rate = 0.01}});
  REQUIRE_EQ(history.size(), 40);
  CHECK_EQ(history.back().positions, 3600);
  CHECK_GT(history.back().validation.value_or(Score{}).accuracy, 0.95);
}

TEST_CASE_FIXTURE(Fixture, "a frozen embedding stays as it is while later layers learn") {
  network.add<Embedding>({.width = 4, .trainable = false});
  network.add<Dropout>({.rate = 0.1F});
  network.add<Lstm>({.hidden = 4});
  network.parameters().initialise(1);
  const auto values = [&](const char* name) {
    return network.parameters()[name].values().download();
  };
  const auto table = values("embedding1.table");
  const auto weights = values("lstm1.input_weights");
  train(network, examples, {}, {});
  CHECK((values("embedding1.table") == table));
  CHECK((values("lstm1.input_weights") != weights));
}

TEST_CASE_FIXTURE(Fixture, "an LSTM starts with orthonormal recurrent rows and open forget gates") {
  network.add<Embedding>({.width = 4});
  network.add<Lstm>({.hidden = 2, .bidirectional = true});
  network.parameters().initialise(1);
  CHECK((network.parameters()["lstm1.bias"].values().download() ==
         std::vector<float>{0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0}));
  const auto u = network.parameters()["lstm1.recurrent_weights"].values().download();
  const auto dot = [&](int a, int b) {
    return std::inner_product(&u[8 * a], &u[8 * a] + 8, &u[8 * b], 0.0);
  };
  const std::array products = {dot(0, 0), dot(1, 1), dot(0, 1), dot(2, 2), dot(3, 3), dot(2, 3)};
  CHECK_LT(largest_error(products, std::array{1, 1, 0, 1, 1, 0}), 1e-6);
}

TEST_CASE_FIXTURE(Fixture, "training stops with advice when the loss is no longer a number") {
  build_classifier(network, 4);
  SUBCASE("in mid-epoch") {
    check_refusal([&] { train(network, examples, {}, {.adam = {.learning_rate = 1e30}}); },
                  {"diverged", "epoch 1", "learning rate"});
  }
  SUBCASE("on the very last step") {
    const TrainingSettings one_step = {.batch_size = 400, .adam = {.learning_rate = 1e30}};
    check_refusal([&] { train(network, examples, {}, one_step); }, {"diverged"});
  }
}

TEST_CASE_FIXTURE(Fixture, "layers in an impossible order are refused by name") {
  check_refusal([&] { network.add<Lstm>({.hidden = 4}); }, {"lstm1", "embedding"});
  check_refusal([&] { network.add<Embedding>({.width = 0}); }, {"embedding1", "at least 1"});
  network.add<Embedding>({.width = 4});
  check_refusal([&] { network.add<Embedding>({.width = 4}); }, {"embedding2", "first layer"});
  check_refusal([&] { class_count(network); }, {"one vector"});
  network.add<Lstm>({.hidden = 4});
  check_refusal([&] { network.add<Dropout>({.rate = 1}); }, {"dropout1", "below 1"});
  check_refusal([&] { network.add<Lstm>({.hidden = 4}); }, {"lstm2", "all_steps"});
  CHECK_EQ(network.parameters().count(), 10 * 4 + (4 + 4 + 1) * 16);
}

TEST_CASE_FIXTURE(Fixture, "passes out of order are refused") {
  network.add<Embedding>({.width = 4});
  network.add<Lstm>({.hidden = 1});
  check_refusal([&] { forward(network, examples, {}); }, {"initialise"});
  network.parameters().initialise(1);
  check_refusal([&] { backward(network, forward(network, examples, {})); }, {"training"});
  const std::vector<float> y = forward(network, examples, training);
  check_refusal([&] { network.backward({}); }, {"400 x 1"});
  backward(network, forward(network, examples, training));
  check_refusal([&] { backward(network, y); }, {"once"});
}

TEST_CASE_FIXTURE(Fixture, "examples that do not suit the network are refused") {
  build_classifier(network, 4);
  examples.labels[3] = 2;
  check_refusal([&] { evaluate(network, examples); }, {"label 2"});
  examples.tokens[13] = 10;
  check_refusal([&] { evaluate(network, examples); }, {"token 10", "vocabulary of 10"});
  examples.offsets[1] = 1'000'000;
  check_refusal([&] { evaluate(network, examples); }, {"example 0", "offsets"});
}

TEST_CASE("pooling gives each sequence's mean or maximum, and a tie's gradient to the first") {
  Random random(1);
  RandomExamples examples(random, {.features = 2}, {3, 0});
  examples.features = {1, -5, 4, -2, 4, -2};
  for_each_backend([&](Backend& backend) {
    Network mean(backend, {.features = 2});
    mean.add<Mean>();
    CHECK((forward(mean, examples, {}) == std::vector<float>{3, -3, 0, 0}));
    Network maximum(backend, {.features = 2});
    maximum.add<Maximum>();
    CHECK((forward(maximum, examples, training) == std::vector<float>{4, -2, 0, 0}));
    CHECK((backward(maximum, {7, 8, 9, 9}) == std::vector<float>{0, 0, 7, 8, 0, 0}));
  });
}

TEST_CASE_FIXTURE(Fixture, "branches that cannot be joined or vote are refused") {
  network.add<Embedding>({.width = 4});
  check_refusal([&] { network.join(); }, {"join1", "one vector"});
  network.add<Mean>();
  check_refusal([&] { network.add<FeatureDropout>({0.1F}); }, {"feature_dropout1", "before"});
  network.add_input({.vocabulary = 10, .bag = true});
  network.add<Embedding>({.width = 3});
  network.parameters().initialise(1);
  check_refusal([&] { network.forward(); }, {"join()"});
  check_refusal([&] { network.vote(); }, {"as many logits"});
  network.add<Dense>({.units = 4});
  network.vote();
  check_refusal([&] { network.add<Relu>(); }, {"relu1", "vote"});
  check_refusal([&] { evaluate(network, examples); }, {"2 inputs"});
  check_refusal([&] { evaluate(network, std::vector<Examples>(2, examples)); }, {"weight"});
  check_refusal([&] { network.set_calibration(Calibration({1, -1})); }, {"above 0"});
  check_refusal([&] { network.set_calibration(Calibration()); }, {"2 vote weights"});
}

TEST_CASE("an embedding sums a token's pieces, and a bag's weighted tokens") {
  Lexicon lexicon;
  lexicon.add(std::array{0, 2});
  lexicon.add({});
  lexicon.add(std::array{2, 2, 1});
  const std::vector<std::int64_t> offsets = {0, 3, 3, 4};
  const std::vector<std::int32_t> tokens = {2, 1, 0, 2};
  const std::vector<float> weights = {0.5, 2, -1, 3};
  for_each_backend([&](Backend& backend) {
    const auto embed = [&](bool bag, const Examples& examples) {
      Network network(backend, {.vocabulary = 3, .bag = bag});
      network.add<Embedding>({.width = 1});
      if (!bag) network.add<Spread>();
      network.parameters()["embedding1.table"].change().upload(std::array{1.0F, 10.0F, 100.0F});
      network.load(examples, std::array{0, 1, 2});
      return download(backend, network.forward());
    };
    CHECK((embed(false, {offsets, tokens, {}, {}, &lexicon}) ==
           std::vector<float>{210, 0, 101, 210}));
    CHECK((embed(true, {.offsets = offsets, .tokens = tokens, .weights = weights}) ==
           std::vector<float>{69, 0, 300}));
  });
}

}  // namespace
}  // namespace gatework::test
