// What training refuses to start with, or to end with. Each of these throws an Error.
#pragma once

#include "gatework/core/trainer.hpp"

namespace gatework {

void check_settings(const TrainingSettings& settings);
// `noun` is as in "training example".
void check_numbers(const Network& network, Dataset examples, std::string_view noun);
void require_finite(bool finite, std::string_view what, Index epoch);
// No loss has seen the weights of the last step.
void check_last_step(Network& network, Dataset examples, Index epoch);

}  // namespace gatework
