// Short ways to drive a Network in tests.
#pragma once

#include "gatework/core/layers/activations.hpp"
#include "gatework/core/layers/dense.hpp"
#include "gatework/core/layers/dropout.hpp"
#include "gatework/core/layers/embedding.hpp"
#include "gatework/core/layers/gru.hpp"
#include "gatework/core/layers/layer_norm.hpp"
#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/layers/pooling.hpp"
#include "gatework/core/layers/rnn.hpp"
#include "gatework/core/network.hpp"
#include "support/numbers.hpp"

namespace gatework::test {

constexpr Pass training = {.training = true, .seed = 3, .step = 4};

inline std::vector<float> forward(Network& network, const RandomExamples& examples, Pass pass) {
  network.load(examples, examples.all);
  return download(network.backend(), network.forward(pass));
}

// Returns the gradient at the features, if the network reads any.
inline std::vector<float> backward(Network& network, const std::vector<float>& d_output,
                                   Matrix d_state = {}) {
  const Shape shape = network.output();
  Tensor gradient(network.backend(), network.batch().count(shape.rows), shape.width);
  gradient.upload(d_output);
  return download(network.backend(), network.backward(gradient.view(), d_state));
}

// Every parameter's values, end to end.
inline std::vector<float> all_values(const Network& network) {
  std::vector<float> all;
  for (const Parameter& parameter : network.parameters()) {
    const std::vector<float> values = parameter.values().download();
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

// Values that are not the usual starting ones, so that no bias is zero.
inline void scramble(Network& network, float limit = 0.3F) {
  Random random(9);
  for (Parameter& parameter : network.parameters()) {
    parameter.change().upload(draw(random, parameter.size(), limit));
  }
}

// One of each cell, with an output at every step.
inline void build_tagger(Network& network, int hidden, int outputs) {
  if (network.batch().input().vocabulary > 0) network.add<Embedding>({.width = 6});
  network.add<Lstm>({.hidden = hidden, .all_steps = true});
  network.add<LayerNorm>();
  network.add<Gru>({.hidden = hidden + 3, .all_steps = true});
  network.add<Tanh>();
  network.add<Rnn>({.hidden = hidden, .all_steps = true});
  network.add<Dense>({.units = outputs});
  scramble(network, 1 / std::sqrt(hidden));
}

// A classifier with one of nearly every layer.
inline void build_classifier(Network& network, int hidden, int logits = 1) {
  network.add<Embedding>({.width = 24});
  network.add<Lstm>({.hidden = hidden, .bidirectional = true, .all_steps = true});
  network.add<Dropout>({.rate = 0.1F});
  network.add<Lstm>({.hidden = hidden});
  network.add<Dense>({.units = 20});
  network.add<Relu>();
  network.add<Dense>({.units = logits});
  network.parameters().initialise(7);
}

}  // namespace gatework::test
