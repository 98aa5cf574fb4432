// Times one recurrent layer at several sizes, on every device and schedule that is asked for.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "gatework/core/layer_timing.hpp"
#include "gatework/kernels/devices.hpp"

namespace gatework {

struct Timing {
  Device device = Device::cpu;
  Schedule schedule = Schedule::fused;
  double seconds = 0;             // with the batch on the device
  double end_to_end_seconds = 0;  // with the input sent to it and the output fetched
  double peak = 0;                // the device's, in operations a second
  Precision precision = Precision::fp32;
  bool elsewhere = false;  // it was taken on another machine

  // Speed-ups are over the best of these.
  [[nodiscard]] bool is_own_cpu() const { return device == Device::cpu && !elsewhere; }
};

struct ShapeTimings {
  LayerShape shape;
  std::vector<Timing> timings;

  // How many times as fast as this machine's CPU at its best `timing` is. None if that was not
  // timed.
  [[nodiscard]] std::optional<double> speedup(const Timing& timing, bool end_to_end) const;
};

// The default sweep: from one middling shape, the batch, the length and the hidden size in turn.
std::vector<LayerShape> standard_shapes();

// Each back end is first checked against the CPU's fused kernels, which also warms it up. It is
// then timed for about `budget` seconds each way. `on_shape` is called as each shape is done.
std::vector<ShapeTimings> run_benchmark(std::span<const LayerShape> shapes,
                                        std::span<const BackendSettings> backends, double budget,
                                        const std::function<void(const ShapeTimings&)>& on_shape);

// The shape with the least arithmetic from which on the GPU is always ahead, if there is one.
// Shapes at which it was not timed do not count.
std::optional<LayerShape> gpu_overtakes(std::span<const ShapeTimings> results, bool end_to_end);

}  // namespace gatework
