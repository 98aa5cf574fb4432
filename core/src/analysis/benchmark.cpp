#include "gatework/core/benchmark.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/core/device_check.hpp"

namespace gatework {
namespace {

bool gpu_is_ahead(const ShapeTimings& result, bool end_to_end) {
  return std::ranges::any_of(result.timings, [&](const Timing& timing) {
    return timing.device == Device::cuda && result.speedup(timing, end_to_end).value_or(0) > 1;
  });
}

}  // namespace

std::optional<double> ShapeTimings::speedup(const Timing& timing, bool end_to_end) const {
  const auto seconds = end_to_end ? &Timing::end_to_end_seconds : &Timing::seconds;
  std::optional<double> lowest;
  for (const Timing& other : timings) {
    const double ratio = other.*seconds / timing.*seconds;
    if (other.is_own_cpu()) lowest = std::min(lowest.value_or(ratio), ratio);
  }
  return lowest;
}

std::vector<LayerShape> standard_shapes() {
  std::vector<LayerShape> shapes;
  for (const int batch : {1, 8, 64, 256}) shapes.push_back({std::vector(batch, 50), 128});
  for (const int steps : {10, 400}) shapes.push_back({std::vector(64, steps), 128});
  for (const int steps : {50, 400}) shapes.push_back({ragged_lengths(64, steps), 128});
  for (const int hidden : {32, 64, 256, 512}) shapes.push_back({std::vector(64, 50), hidden});
  return shapes;
}

std::vector<ShapeTimings> run_benchmark(std::span<const LayerShape> shapes,
                                        std::span<const BackendSettings> backends, double budget,
                                        const std::function<void(const ShapeTimings&)>& on_shape) {
  std::vector<std::pair<BackendSettings, std::unique_ptr<Backend>>> contenders;
  for (const BackendSettings& settings : backends) {
    contenders.emplace_back(settings, open_backend(settings.device, settings));
  }
  const std::unique_ptr<Backend> judge = make_backend({.threads = backends.front().threads});

  std::vector<ShapeTimings> results;
  for (const LayerShape& shape : shapes) {
    ShapeTimings& result = results.emplace_back(ShapeTimings{shape});
    const auto expected = LayerTrial(*judge, shape).results();
    for (auto& [settings, backend] : contenders) {
      if (backend->schedule(shape.hidden) != settings.schedule) continue;
      const PrecisionScope scope(*backend, for_gradients(backend->precision()));
      LayerTrial trial(*backend, shape);
      const auto found = trial.results();
      for (std::size_t part = 0; part < found.size(); ++part) {
        require_agreement(found[part], expected[part], settings,
                          fmt::format("a layer of hidden size {}", shape.hidden));
      }
      // On a shared machine the peak drifts, so it is measured on both sides of each timing.
      const double peak = backend->measure_peak();
      result.timings.push_back({settings.device, settings.schedule, trial.seconds(false, budget),
                                trial.seconds(true, budget),
                                std::max(peak, backend->measure_peak()), backend->precision()});
    }
    on_shape(result);
  }
  return results;
}

std::optional<LayerShape> gpu_overtakes(std::span<const ShapeTimings> results, bool end_to_end) {
  std::vector<ShapeTimings> largest_first(results.begin(), results.end());
  std::ranges::sort(largest_first, std::greater(),
                    [](const ShapeTimings& result) { return result.shape.operations(); });
  std::optional<LayerShape> smallest;
  for (const ShapeTimings& result : largest_first) {
    if (!std::ranges::contains(result.timings, Device::cuda, &Timing::device)) continue;
    if (!gpu_is_ahead(result, end_to_end)) break;
    smallest = result.shape;
  }
  return smallest;
}

}  // namespace gatework
