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

bool Recipe::separates_columns() const { return std::ranges::any_of(layers, is_join); }

std::unique_ptr<Network> build_network(const Recipe& recipe, const NetworkSizes& sizes,
                                       Backend& backend) {
  auto network = std::make_unique<Network>(
      backend, recipe.encoder ? Input{.features = sizes.features}
                              : Input{.vocabulary = sizes.vocabularies.at(0)});
  network->prefer(recipe.precision);
  if (recipe.encoder) {
    network->add<Mean>();  // of one position
    add_layers(recipe.layers, *network);
  }
  const auto join = std::ranges::find_if(recipe.layers, is_join);
  for (std::size_t branch = 0; branch < sizes.vocabularies.size(); ++branch) {
    if (branch > 0) network->add_input({.vocabulary = sizes.vocabularies[branch]});
    add_layers({recipe.layers.begin(), join}, *network);
  }
  const bool several = sizes.vocabularies.size() > 1;
  if (join != recipe.layers.end() && (several || !join->settings<Join>()->only_if_several)) {
    network->join();
    add_layers({join + 1, recipe.layers.end()}, *network);
  }
  const int logits = static_cast<int>(recipe.logits(sizes.classes));
  network->add<Dense>({.units = logits});
  class_count(*network);
  if (recipe.ngrams.enabled) {
    network->add_input({.vocabulary = sizes.ngram_rows, .bag = true});
    network->add<Embedding>({.width = logits, .range = 0, .adam = recipe.ngrams.adam});
    network->vote();
    network->set_calibration(Calibration({recipe.ngrams.layers_vote, 1}));
  }
  return network;
}

}  // namespace gatework
