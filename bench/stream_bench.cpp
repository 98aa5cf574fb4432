// One step of a Stream beside an LSTM of Eigen's fixed-size matrices, compiled for this machine and
// these sizes, which is how real-time audio libraries work. The two take turns.
#include <algorithm>
#include <chrono>

#include <Eigen/Core>
#include <benchmark/benchmark.h>

#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/stream.hpp"
#include "gatework/kernels/devices.hpp"

namespace gatework {
namespace {

template <int Inputs, int Hidden>
class FixedLstm {  // NOLINT(clang-analyzer-optin.performance.Padding): it varies with the sizes
 public:
  explicit FixedLstm(Parameters& parameters) {
    std::vector<float> all = parameters["lstm1.recurrent_weights"].values().download();
    all.append_range(parameters["lstm1.input_weights"].values().download());
    all.append_range(parameters["lstm1.bias"].values().download());
    std::ranges::copy(all, weights_.data());
  }

  // One product, of all the weights with h, x and 1.
  [[gnu::noinline]] std::span<const float> step(std::span<const float> x) {
    joined_.template segment<Inputs>(Hidden) = Eigen::Vector<float, Inputs>::Map(x.data());
    a_.noalias() = weights_ * joined_;
    const auto gate = [this](int at) { return a_.template segment<Hidden>(at * Hidden).array(); };
    c_ = gate(1).logistic() * c_ + gate(0).logistic() * gate(2).tanh();
    joined_.template head<Hidden>() = gate(3).logistic() * c_.tanh();
    return {joined_.data(), Hidden};
  }

 private:
  static constexpr int terms = Hidden + Inputs + 1;

  Eigen::Matrix<float, 4 * Hidden, terms> weights_;
  alignas(64) Eigen::Vector<float, terms> joined_ = Eigen::Vector<float, terms>::Unit(terms - 1);
  Eigen::Vector<float, 4 * Hidden> a_;
  Eigen::Array<float, Hidden, 1> c_ = Eigen::Array<float, Hidden, 1>::Zero();
};

constexpr Index steps_a_turn = 1000;

// Returns the nanoseconds of a step, and leaves the last output's first value in `last`.
template <class Runner>
double take_turn(Runner& runner, std::span<const float> x, float& last) {
  const Index inputs = std::ssize(x) / steps_a_turn;
  const auto start = std::chrono::steady_clock::now();
  for (Index at = 0; at < steps_a_turn; ++at) last = runner.step(x.subspan(at * inputs, inputs))[0];
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / steps_a_turn;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

template <int Inputs, int Hidden>
void stream(benchmark::State& state) {
  const auto backend = make_backend({.threads = 1});
  Network network(*backend, {.features = Inputs});
  network.add<Lstm>({.hidden = Hidden});
  network.parameters().initialise(1);
  network.prefer(static_cast<Precision>(state.range(0)));
  Stream ours(network);
  const auto theirs = std::make_unique<FixedLstm<Inputs, Hidden>>(network.parameters());
  const std::vector<float> x = Random(2).uniforms(steps_a_turn * Inputs);

  std::vector<double> our_times;
  std::vector<double> their_times;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    float our_h = 0;
    float their_h = 0;
    our_times.push_back(take_turn(ours, x, our_h));
    their_times.push_back(take_turn(*theirs, x, their_h));
    ratios.push_back(their_times.back() / our_times.back());
    const bool agrees =
        std::abs(our_h - their_h) < (network.precision() == Precision::fp32 ? 1e-5 : 1e-2);
    if (!agrees) return state.SkipWithError("the outputs differ");
  }
  state.SetLabel(std::string(name_of(network.precision())));
  state.counters["gatework ns"] = median(our_times);
  state.counters["Eigen ns"] = median(their_times);
  state.counters["ratio"] = median(ratios);
}

// The argument is the precision.
BENCHMARK(stream<1, 8>)->Arg(0);
BENCHMARK(stream<1, 16>)->Arg(0);
BENCHMARK(stream<8, 16>)->Arg(0);
BENCHMARK(stream<1, 32>)->Arg(0);
BENCHMARK(stream<8, 40>)->Arg(0);
BENCHMARK(stream<1, 64>)->DenseRange(0, 1);
BENCHMARK(stream<8, 128>)->DenseRange(0, 1);
BENCHMARK(stream<8, 256>)->DenseRange(0, 1);

}  // namespace
}  // namespace gatework
