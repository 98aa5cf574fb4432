// What a Profiler adds to training, and what a Zone costs without one.
#include <algorithm>

#include <benchmark/benchmark.h>

#include "gatework/core/layer_timing.hpp"
#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/profiler.hpp"

namespace {

using namespace gatework;

// Runs with and without take turns, so that a change in the machine's speed falls on both.
void overhead(benchmark::State& state, Schedule schedule) {
  const auto backend = make_backend({.schedule = schedule});
  LayerTrial trial(*backend, {ragged_lengths(32, 15), 128});
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    const double plain = trial.seconds(false, 0);
    const Profiler profiler(*backend);
    ratios.push_back(trial.seconds(false, 0) / plain);
  }
  std::ranges::sort(ratios);
  state.counters["ratio"] = ratios[ratios.size() / 2];
}

void idle_zone(benchmark::State& state) {
  while (state.KeepRunning()) const Zone zone("idle");
}

BENCHMARK_CAPTURE(overhead, fused, Schedule::fused)->Iterations(400);
BENCHMARK_CAPTURE(overhead, stepwise, Schedule::stepwise)->Iterations(400);
BENCHMARK(idle_zone);

}  // namespace
