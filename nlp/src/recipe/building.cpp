// From a recipe's layers to a network.
#include <algorithm>

#include "gatework/core/inference.hpp"
#include "gatework/core/layers/dense.hpp"
#include "gatework/core/layers/pooling.hpp"
#include "gatework/nlp/recipe.hpp"

namespace gatework {
namespace {

bool is_join(const LayerSpec& layer) { return layer.kind == Join::kind; }

void add_layers(std::span<const LayerSpec> layers, Network& network) {
  for (const LayerSpec& layer : layers) {
    if (is_join(layer)) throw Error("join2 has nothing left to join; a recipe has at most one");
    network.add(layer);
  }
}

}  // namespace

std::unique_ptr<Network> build_network(const Recipe& recipe, const std::vector<Input>& inputs,
                                       Backend& backend, Index classes) {
  const auto& layers = std::get<Layers>(recipe.scorer);
  const auto join = std::ranges::find_if(layers, is_join);
  const Index branches = std::ranges::count(inputs, false, &Input::bag);
  auto network = std::make_unique<Network>(backend, inputs.at(0));
  network->prefer(recipe.precision);
  for (Index branch = 0; branch < branches; ++branch) {
    if (branch > 0) network->add_input(inputs[branch]);
    if (inputs[branch].features > 0) network->add<Mean>();  // of an encoder's one position
    add_layers({layers.begin(), join}, *network);
  }
  if (join != layers.end() && (branches > 1 || !join->settings<Join>()->only_if_several)) {
    network->join();
    add_layers({join + 1, layers.end()}, *network);
  }
  const int logits = static_cast<int>(recipe.logits(classes));
  network->add<Dense>({.units = logits});
  class_count(*network);
  if (!inputs.back().bag) return network;

  const NgramRules& ngrams = std::get<EmbeddingRules>(recipe.features).ngrams;
  network->add_input(inputs.back());
  network->add<Embedding>({.width = logits, .range = 0, .adam = ngrams.adam});
  network->vote();
  network->set_calibration(Calibration({ngrams.layers_vote, 1}));
  return network;
}

}  // namespace gatework
