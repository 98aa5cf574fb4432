// One LSTM layer, forward plus backward, as a share of the processor's measured peak.
#include <algorithm>
#include <chrono>

#include <benchmark/benchmark.h>

#include "gatework/core/layer_timing.hpp"
#include "gatework/kernels/devices.hpp"

namespace gatework {
namespace {

void layer(benchmark::State& state, Schedule schedule, Precision precision) {
  const LayerShape shape = {std::vector<int>(state.range(0), state.range(1)),
                            static_cast<int>(state.range(2))};
  const auto backend = make_backend({.schedule = schedule, .precision = precision});
  LayerTrial trial(*backend, shape);
  trial.run();

  double peak = backend->measure_peak();
  const auto start = std::chrono::steady_clock::now();
  while (state.KeepRunning()) trial.run();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  for (int again = 0; again < 3; ++again) peak = std::max(peak, backend->measure_peak());

  const double rate = shape.operations() * state.iterations() / seconds.count();
  state.counters["GFLOP/s"] = rate / 1e9;
  state.counters["peak"] = peak / 1e9;
  state.counters["share"] = rate / peak;
}

void shapes(benchmark::internal::Benchmark* cases) {
  cases->ArgNames({"batch", "steps", "hidden"})->Unit(benchmark::kMillisecond)->UseRealTime();
  cases->Args({32, 15, 128})->Args({64, 200, 64})->Args({64, 200, 100})->Args({64, 200, 128});
  cases->Args({128, 500, 128})->Args({64, 100, 256})->Args({64, 50, 512})->Args({1, 500, 256});
}

BENCHMARK_CAPTURE(layer, fused, Schedule::fused, Precision::fp32)->Apply(shapes);
BENCHMARK_CAPTURE(layer, fused_mixed, Schedule::fused, Precision::mixed)->Apply(shapes);
BENCHMARK_CAPTURE(layer, stepwise, Schedule::stepwise, Precision::fp32)->Apply(shapes);

}  // namespace
}  // namespace gatework
