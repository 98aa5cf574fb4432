// The part of reading TOML that recipe.cpp needs beyond the public header.
#pragma once

#include <string_view>

#include "gatework/nlp/recipe.hpp"

namespace gatework {

// `change` has the form KEY=VALUE.
void apply_change(std::string_view change, Recipe& recipe);

}  // namespace gatework
