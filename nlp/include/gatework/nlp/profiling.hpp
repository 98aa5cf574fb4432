// Profiles the training of a recipe on a sample of its rows.
#pragma once

#include "gatework/kernels/profiler.hpp"
#include "gatework/nlp/training_data.hpp"

namespace gatework {

struct TrainingProfile {
  Schedule schedule = Schedule::fused;
  Precision precision = Precision::fp32;
  double peak = 0;  // the device's in that precision, in operations a second
  Index rows = 0;
  Index tokens = 0;
  Profile profile;  // its memory has the parameters as phases of their own
};

// Throws if the recipe is a classic learner's.
void require_layers(const Recipe& recipe);

// One epoch on rows spread evenly over the data, with about this many tokens. An epoch before it
// warms the caches, and shows where memory is taken.
TrainingProfile profile_training(const TrainingData& data, Backend& backend, Index tokens);

}  // namespace gatework
