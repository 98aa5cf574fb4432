// Forecasts a numeric series one step ahead, with a training loop written out by hand.
#include <cmath>
#include <cstdio>

#include "gatework/core/adam.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/core/layers/dense.hpp"
#include "gatework/core/layers/lstm.hpp"
#include "gatework/kernels/devices.hpp"

using namespace gatework;

// Windows of two waves added together. The target at each step is the next value.
struct Windows {
  Windows(int first, int count) {
    const auto series = [](int time) {
      return std::sin(0.3F * time) + 0.5F * std::sin(0.71F * time);
    };
    for (int start = first; start < first + count; ++start) {
      for (int time = start; time < start + 40; ++time) {
        inputs.push_back(series(time));
        targets.push_back(series(time + 1));
      }
      offsets.push_back(std::ssize(inputs));
    }
    examples = {.offsets = offsets, .features = inputs, .targets = targets, .per_step = true};
  }

  std::vector<std::int64_t> offsets = {0};
  std::vector<float> inputs;
  std::vector<float> targets;
  Examples examples;
};

int main() {
  const auto backend = make_backend();
  Network network(*backend, {.features = 1});
  network.add<Lstm>({.hidden = 24, .all_steps = true});
  network.add<Dense>({.units = 1});
  network.parameters().initialise(1);

  const Windows past(0, 400);
  SquaredErrorLoss loss(*backend);
  Adam adam(network.parameters(), {.learning_rate = 0.01});
  Random random(1);
  std::vector<std::int32_t> batch(16);
  for (int step = 0; step < 400; ++step) {
    for (std::int32_t& window : batch) window = random.below(past.examples.size());
    network.load(past.examples, batch);
    const ConstMatrix forecast = network.forward({.training = true});
    network.backward(loss.add(forecast, network.batch()));
    adam.step();
  }

  const Windows future(500, 100);
  double naive = 0;  // of forecasting no change
  for (std::size_t at = 0; at < future.inputs.size(); ++at) {
    naive += std::pow(future.targets[at] - future.inputs[at], 2) / future.inputs.size();
  }
  const double error = evaluate(network, future.examples).loss;
  std::printf("mean squared error %.4f, against %.4f for no change\n", error, naive);
  return error < naive / 5 ? 0 : 1;
}
