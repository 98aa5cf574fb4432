// Finds NaN and infinity in examples, before they can reach a weight.
#pragma once

#include <string_view>

#include "gatework/core/examples.hpp"

namespace gatework {

// Throws, naming the first such feature or target. `noun` is as in "training example".
void require_finite_numbers(const Examples& examples, Input input, std::string_view noun);

}  // namespace gatework
