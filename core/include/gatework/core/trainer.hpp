// Trains a network that ends in logits, with cross-entropy and Adam.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gatework/core/adam.hpp"
#include "gatework/core/loss.hpp"
#include "gatework/core/network.hpp"

namespace gatework {

struct TrainingSettings {
  int epochs = 1;
  int batch_size = 32;
  AdamSettings adam;
  std::uint32_t seed = 1;  // for the order of the examples, and for dropout
};

// An epoch, whole or so far.
struct EpochReport {
  int epoch = 0;        // from 1
  Score training;       // as each batch was met, with dropout on
  Index positions = 0;  // trained on
  double seconds = 0;   // spent on that
  std::optional<Score> validation;
};

// Either may be empty, and may throw to stop the training.
struct TrainingObserver {
  std::function<void(const EpochReport&)> on_progress;  // a few times a second
  std::function<void(const EpochReport&)> on_epoch;
};

// Each epoch draws its batches at random. `validation` may be empty. Throws if the loss or a
// weight stops being a finite number.
std::vector<EpochReport> train(Network& network, const Examples& training,
                               const Examples& validation, const TrainingSettings& settings,
                               const TrainingObserver& observer = {});

}  // namespace gatework
