// The keys of a recipe, each declared once for reading, writing and changing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gatework/nlp/recipe.hpp"

namespace gatework {

struct Key {
  std::string_view name;
  std::variant<bool*, int*, std::uint32_t*, float*, double*, std::string*, TokenKind*, LearnerKind*,
               EncoderOutput*, Precision*, std::vector<std::string>*>
      value;
  // For numbers.
  double lowest = 0;
  double highest = 0;
  bool required = false;
};

// One table of the TOML.
struct Section {
  std::string name;       // such as "text", or a layer's, such as "lstm1"; empty at the top
  std::string_view kind;  // of a layer
  std::vector<Key> keys;
};

// In the order in which they are written. They point into `recipe`.
std::vector<Section> sections_of(Recipe& recipe);

// One of each kind, with default settings.
std::vector<LayerRecipe> layer_kinds();
std::string_view kind_of(const LayerRecipe& layer);

}  // namespace gatework
