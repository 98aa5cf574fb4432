// One LSTM layer, forward plus backward, as a share of the processor's measured peak.
// The layer has as many inputs as hidden units, and all its outputs and gradients are computed.
#include <algorithm>
#include <chrono>
#include <numeric>

#include <benchmark/benchmark.h>

#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/network.hpp"
#include "gatework/kernels/devices.hpp"

namespace gatework {
namespace {

void layer(benchmark::State& state, Schedule schedule) {
  const Index batch = state.range(0);
  const Index steps = state.range(1);
  const int hidden = state.range(2);
  const auto backend = make_backend({.schedule = schedule});
  Network network(*backend, {.features = hidden});
  network.add<Lstm>({.hidden = hidden, .all_steps = true});
  network.parameters().initialise(1);

  Random random(1);
  std::vector<float> features(batch * steps * hidden);
  std::ranges::generate(features, [&] { return random.normal(); });
  std::vector<std::int64_t> offsets;
  for (Index sequence = 0; sequence <= batch; ++sequence) offsets.push_back(sequence * steps);
  std::vector<std::int32_t> all(batch);
  std::iota(all.begin(), all.end(), 0);
  Tensor d_output(*backend, batch * steps, hidden);
  d_output.upload(features);

  network.load({.offsets = offsets, .features = features}, all);
  const auto run = [&] {
    for (Parameter& parameter : network.parameters()) parameter.change();  // as after an update
    network.forward({.training = true});
    network.backward(d_output.view());
  };
  run();

  double peak = backend->measure_peak();
  const auto start = std::chrono::steady_clock::now();
  while (state.KeepRunning()) run();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  for (int again = 0; again < 3; ++again) peak = std::max(peak, backend->measure_peak());

  // Three products of 2 * (inputs + hidden) * 4 * hidden a token. The gates' maths is not counted.
  const double rate = 48.0 * hidden * hidden * batch * steps * state.iterations() / seconds.count();
  state.counters["GFLOP/s"] = rate / 1e9;
  state.counters["peak"] = peak / 1e9;
  state.counters["share"] = rate / peak;
}

void shapes(benchmark::internal::Benchmark* cases) {
  cases->ArgNames({"batch", "steps", "hidden"})->Unit(benchmark::kMillisecond)->UseRealTime();
  cases->Args({32, 15, 128})->Args({64, 200, 64})->Args({64, 200, 100})->Args({64, 200, 128});
  cases->Args({128, 500, 128})->Args({64, 100, 256})->Args({64, 50, 512})->Args({1, 500, 256});
}

BENCHMARK_CAPTURE(layer, fused, Schedule::fused)->Apply(shapes);
BENCHMARK_CAPTURE(layer, stepwise, Schedule::stepwise)->Apply(shapes);

}  // namespace
}  // namespace gatework
