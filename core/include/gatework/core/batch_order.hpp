// The order in which an epoch meets its examples.
#pragma once

#include <cstdint>
#include <vector>

#include "gatework/core/trainer.hpp"

namespace gatework {

// Every example's number, once. Each `batch_size` of them in turn are a batch, and only the last
// may be smaller. Unless the settings have a `batch_order`, it depends on the seed, the epoch and
// `length_pool`.
std::vector<std::int32_t> draw_batches(const Network& network, Dataset examples,
                                       const TrainingSettings& settings, int epoch);

}  // namespace gatework
