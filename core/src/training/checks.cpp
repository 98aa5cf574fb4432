#include "training/checks.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {

void require_finite(bool finite, std::string_view what, Index epoch) {
  if (finite) return;
  throw Error(
      fmt::format("training diverged in epoch {}: {} is NaN or infinite; lower the learning rate",
                  epoch, what));
}

void check_last_step(Network& network, Dataset examples, Index epoch) {
  const Zone zone("last check");
  const auto is_finite = [](float value) { return std::isfinite(value); };
  for (const Parameter& parameter : network.parameters()) {
    // A part at a time, since this comes when training holds the most memory.
    const ConstMatrix all = parameter.values().view();
    const Index rows = divide_up(1 << 16, all.columns);
    for (Index first = 0; first < all.rows; first += rows) {
      const ConstMatrix part = all.row_range(first, std::min(rows, all.rows - first));
      require_finite(std::ranges::all_of(download(network.backend(), part), is_finite),
                     "one of " + parameter.name(), epoch);
    }
  }
  std::vector<Examples> first(examples.inputs().begin(), examples.inputs().end());
  for (Examples& input : first) {
    input.offsets = input.offsets.first(std::min<Index>(examples.size(), 4) + 1);
    input.labels = {};
    input.targets = {};
  }
  require_finite(std::ranges::all_of(predict(network, first), is_finite), "an output", epoch);
}

void check_settings(const TrainingSettings& settings) {
  if (settings.epochs < 1 || settings.batch_size < 1) {
    throw Error("training needs at least one epoch, and a batch size of at least 1");
  }
  const bool valid = settings.learning_rate_decay > 0 && settings.averaging >= 0 &&
                     settings.patience >= 0 && settings.truncation >= 0 &&
                     settings.adam.weight_decay >= 0;
  if (!valid) {
    throw Error(
        "learning_rate_decay must be above 0; and averaging, patience, truncation and weight_decay "
        "at least 0");
  }
}

void check_numbers(const Network& network, Dataset examples, std::string_view noun) {
  for (const LayerSummary& layer : network.summary()) {
    if (!layer.sources.empty() || layer.input >= std::ssize(examples.inputs())) continue;
    const Input input = network.batch(layer.input).input();
    require_finite_numbers(examples.inputs()[layer.input], input, noun);
  }
}

}  // namespace gatework
