// The keys of a classifier's recipe, each declared once for reading, writing and changing.
#pragma once

#include "gatework/io/recipe_file.hpp"
#include "gatework/nlp/recipe.hpp"

namespace gatework {

// In the order in which they are written. They point into `recipe`.
std::vector<Section> sections_of(Recipe& recipe);

}  // namespace gatework
