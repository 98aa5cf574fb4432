// Rough counts of floating-point operations, by which to choose a device.
#pragma once

#include <algorithm>

#include "gatework/core/trainer.hpp"

namespace gatework {

// Of a forward pass: the products of the layers that come before any pooling.
inline double operations_per_position(const Network& network) {
  const std::vector<LayerSummary> layers = network.summary();
  double operations = 0;
  for (const LayerSummary& layer : layers) {
    if (layer.sources.empty() || layers[layer.sources[0]].output.rows == Rows::sequences) continue;
    for (const Parameter* weights : layer.parameters) {
      if (weights->values().rows() > 1) operations += 2.0 * weights->size();  // not a bias
    }
  }
  return operations;
}

// The forward passes over its data that a training is worth. A backward pass is worth two, and with
// patience most runs end early.
inline double likely_passes(const TrainingSettings& training) {
  const double epochs = training.epochs;
  return 3 * (training.patience > 0 ? std::min(epochs, training.patience + 3.0) : epochs);
}

}  // namespace gatework
