// Every layer's backward pass against finite differences of its forward pass.
#include <array>
#include <functional>

#include <doctest/doctest.h>

#include "gatework/core/gradient_check.hpp"
#include "gatework/core/layers/spread.hpp"
#include "gatework/core/loss.hpp"
#include "support/backends.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

// An error of exactly 0 would mean that nothing depends on the parameter.
void require_right(Network& network, Dataset examples) {
  for (const auto& [name, error] : gatework::check_gradients(network, examples)) {
    INFO(name);
    CHECK_GT(error, 0);
    CHECK_LT(error, 3e-3);
  }
}

using Prepare = std::function<void(RandomExamples&)>;

void check_gradients(Input input, const std::function<void(Network&)>& build,
                     const Prepare& prepare = {}) {
  for_each_backend([&](Backend& backend) {
    Random random(5);
    RandomExamples examples(random, input, {3, 0, 7, 1, 4});
    if (prepare) prepare(examples);
    Network network(backend, input);
    build(network);
    for (Parameter& parameter : network.parameters()) {
      parameter.change().upload(draw(random, parameter.size(), 0.5F));
    }
    require_right(network, examples);
  });
}

template <class Layer>
void check_layer(typename Layer::Settings settings = {}, const Prepare& prepare = {}) {
  check_gradients(
      {.features = 19}, [&](Network& network) { network.add<Layer>(settings); }, prepare);
}

// y = 2 x, with a backward pass that is 2% out.
struct Careless final : Layer {
  static constexpr std::string_view kind = "careless";
  struct Settings {};

  Careless(const Site& site, Settings /*settings*/) : backend(site.backend()), shape(site.input) {}

  [[nodiscard]] Shape output() const override { return shape; }
  void scale(ConstMatrix from, float factor, Matrix to) {
    backend.zero(to);
    backend.add_scaled(from, factor, to);
  }
  void forward(const Forward& at) override { scale(at.x, 2, at.y); }
  void backward(const Backward& at) override { scale(at.dy, 2.04F, at.dx); }

  Backend& backend;
  Shape shape;
};

TEST_CASE("the gradient checker finds a small mistake, and what it spoils") {
  for_each_backend([](Backend& backend) {
    Random random(5);
    const RandomExamples examples(random, {.features = 4}, {3, 2});
    Network network(backend, {.features = 4});
    network.add<Careless>();
    network.add<Dense>({2});
    network.parameters().initialise(1);
    const std::vector<float> before = all_values(network);
    for (const auto& [name, error] : gatework::check_gradients(network, examples)) {
      CHECK_EQ(error > 3e-3, name == "features");
    }
    CHECK_EQ(all_values(network), before);
  });
}

TEST_CASE("a dense layer's gradients match finite differences") { check_layer<Dense>({21}); }

TEST_CASE("the activations' gradients match finite differences") {
  check_layer<Sigmoid>();
  check_layer<Tanh>();
  check_layer<Relu>({}, [](RandomExamples& examples) {
    for (float& x : examples.features) x += std::copysign(0.1F, x);  // clear of the kink
  });
}

TEST_CASE("dropout's gradient matches finite differences") { check_layer<Dropout>({0.4F}); }

TEST_CASE("the poolings' gradients match finite differences") {
  check_layer<Mean>();
  check_layer<Maximum>({}, [](RandomExamples& examples) {  // with no near ties
    for (std::size_t at = 0; at < examples.features.size(); ++at)
      examples.features[at] = at * 5 % 17 * 0.1F;
  });
}

TEST_CASE("an LSTM's gradients match finite differences") {
  for (const bool bidirectional : {false, true}) {
    for (const bool all_steps : {false, true}) check_layer<Lstm>({9, bidirectional, all_steps});
  }
}

TEST_CASE("an LSTM's gradients match finite differences under recurrent dropout") {
  for (const bool all_steps : {false, true}) check_layer<Lstm>({19, true, all_steps, 0.4F});
}

TEST_CASE("a GRU's and an RNN's gradients match finite differences, with and without dropout") {
  for (const float rate : {0.0F, 0.4F}) {
    check_layer<Gru>({19, true, rate == 0, rate});
    check_layer<Rnn>({7, true, rate > 0, rate});
  }
}

TEST_CASE("layer normalisation's gradients match finite differences") {
  check_layer<LayerNorm>();
  check_gradients({.vocabulary = 6}, [](Network& network) {
    network.add<Embedding>({.width = 40, .trainable = false});
    network.add<LayerNorm>();
    network.add<Mean>();
  });
}

TEST_CASE("gradients match finite differences through pieces, joined branches, a bag and a vote") {
  Random random(6);
  Lexicon lexicon;
  for (int token = 0; token < 6; ++token) lexicon.add(std::array{token % 2, token / 2, 3});
  const RandomExamples first(random, {.vocabulary = 6}, {3, 0, 7});
  const RandomExamples second(random, {.vocabulary = 6}, {0, 2, 5});
  const std::vector<float> weights = draw(random, 7);
  const std::vector<Examples> inputs = {
      {first.offsets, first.tokens, {}, {}, &lexicon},
      second,
      {.offsets = second.offsets, .tokens = second.tokens, .weights = weights}};
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.vocabulary = 4});
    network.add<Embedding>({.width = 18, .range = 0.5F});
    network.add<FeatureDropout>({.rate = 0.2F});
    network.add<Lstm>({.hidden = 3});
    network.add_input({.vocabulary = 6});
    network.add<Embedding>({.width = 3, .range = 0.5F});
    network.add<Mean>();
    network.join();
    network.add<Dense>({.units = 2});
    network.add_input({.vocabulary = 6, .bag = true});
    network.add<Embedding>({.width = 2});
    network.vote();
    network.parameters().initialise(1);
    require_right(network, inputs);
  });
}

TEST_CASE("an embedding's gradient matches finite differences, with tokens repeated") {
  check_gradients({.vocabulary = 6}, [](Network& network) {
    network.add<Embedding>({.width = 18});
    network.add<Spread>();
  });
}

TEST_CASE("gradients match finite differences through a stack of layers") {
  check_gradients({.vocabulary = 6}, [](Network& network) {
    network.add<Embedding>({.width = 5});
    network.add<Dense>({.units = 6});
    network.add<Tanh>();
    network.add<Dropout>({.rate = 0.2F});
    network.add<Lstm>({.hidden = 7, .bidirectional = true, .all_steps = true});
    network.add<Lstm>({.hidden = 4, .bidirectional = true});
    network.add<Dropout>({.rate = 0.2F});
    network.add<Dense>({.units = 3});
  });
}

TEST_CASE("cross-entropy's gradient matches finite differences, with class weights") {
  const std::array class_weights = {0.5F, 2.0F, 1.0F, 3.0F, 1.0F};
  for (const int columns : {1, 2, 5}) {
    for_each_backend([&](Backend& backend) {
      Random random(8);
      const RandomExamples examples(random, {.features = 1}, std::vector(9, 0),
                                    classes_of(columns));
      Batch batch(backend, {.features = 1});
      batch.load(examples, examples.all);
      Tensor logits(backend, 9, columns);
      CrossEntropyLoss loss(backend, std::span(class_weights).first(classes_of(columns)));
      const std::vector<float> start = draw(random, 9 * columns, 3);
      logits.upload(start);
      const std::vector<float> gradient = download(backend, loss.add(logits.view(), batch));
      const auto loss_at = [&](std::size_t at, float shift) {
        std::vector<float> values = start;
        values[at] += shift;
        logits.upload(values);
        loss.reset();
        loss.add(logits.view(), batch);
        return loss.score().loss;
      };
      for (std::size_t at = 0; at < start.size(); at += 2) {
        CHECK_LT(std::abs((loss_at(at, 0.01F) - loss_at(at, -0.01F)) / 0.02 - gradient[at]), 1e-4);
      }
    });
  }
}

}  // namespace
}  // namespace gatework::test
