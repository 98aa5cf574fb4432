// A recipe says how a classifier is made: its text rules, its layers and its training settings.
// It is written in TOML; docs/recipes.md lists the keys.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gatework/core/layers/activations.hpp"
#include "gatework/core/layers/dense.hpp"
#include "gatework/core/layers/dropout.hpp"
#include "gatework/core/layers/embedding.hpp"
#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/layers/pooling.hpp"
#include "gatework/core/trainer.hpp"
#include "gatework/nlp/tokenizer.hpp"

namespace gatework {

template <class Layer>
struct Use {
  typename Layer::Settings settings;
};

using LayerRecipe = std::variant<Use<Embedding>, Use<Lstm>, Use<Dense>, Use<Dropout>, Use<Relu>,
                                 Use<Sigmoid>, Use<Tanh>, Use<Mean>, Use<Maximum>>;

struct Recipe {
  std::string name;
  std::string description;
  TextRules text;
  std::string stop_list = "none";  // where text.stop_words came from: "none", "english" or a file
  std::vector<LayerRecipe> layers;
  TrainingSettings training;
};

struct BuiltInRecipe {
  std::string_view name;
  std::string_view toml;
};

std::span<const BuiltInRecipe> built_in_recipes();
// Throws, listing the names, if there is none of this name.
const BuiltInRecipe& built_in_recipe(std::string_view name);

// A built-in recipe or a file, with its stop words read. Each change has the form KEY=VALUE,
// as in "training.epochs=5" or "lstm1.hidden=64".
Recipe load_recipe(const std::string& name_or_path, std::span<const std::string> changes = {});

// From and to TOML, without the list of stop words. Every key is written, so that a later change
// of a default cannot alter the meaning. `origin` is for messages.
Recipe parse_recipe(std::string_view toml, const std::string& origin);
std::string format_recipe(Recipe recipe);

// Adds the recipe's layers to an empty network, and then the logits for this many classes.
void add_layers(const Recipe& recipe, Index classes, Network& network);

}  // namespace gatework
