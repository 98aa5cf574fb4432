#include <cmath>
#include <numeric>
#include <random>

#include <doctest/doctest.h>

#include "reference/reference_recurrence.hpp"

using reference::Values;

namespace {

void check_reference(reference::Layer layer) {
  std::mt19937 random(1);
  const auto draw = [&](std::size_t count) {
    Values values(count);
    for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
    return values;
  };
  const std::vector<int> lengths = {4, 0, 1, 6};
  const int columns = layer.gates() * layer.hidden * layer.directions;
  layer.w = draw(layer.inputs * columns);
  layer.u = draw(layer.hidden * columns);
  layer.b = draw(columns);
  layer.b_reset = draw(layer.cell == "gru" ? layer.hidden * layer.directions : 0);
  layer.state = draw(lengths.size() * layer.state_width());
  Values x = draw(11 * layer.inputs);
  const Values dy = draw(forward(layer, lengths, x).size());
  const Values d_state = draw(layer.state.size());
  const auto loss = [&] {
    const double of_output =
        std::inner_product(dy.begin(), dy.end(), forward(layer, lengths, x).begin(), 0.0);
    return std::inner_product(d_state.begin(), d_state.end(),
                              final_state(layer, lengths, x).begin(), of_output);
  };
  const auto check = [&](Values& values, const Values& gradient) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      const double original = values[at];
      values[at] = original + 1e-5;
      const double above = loss();
      values[at] = original - 1e-5;
      const double below = loss();
      values[at] = original;
      CHECK_LT(std::abs((above - below) / 2e-5 - gradient[at]), 1e-8);
    }
  };
  const reference::Gradients d = backward(layer, lengths, x, dy, d_state);
  check(layer.w, d.w);
  check(layer.u, d.u);
  check(layer.b, d.b);
  check(layer.b_reset, d.b_reset);
  check(layer.state, d.state);
  check(x, d.x);
}

}  // namespace

TEST_CASE("the reference's gradients match finite differences, element by element") {
  for (const char* cell : {"lstm", "gru", "rnn"}) {
    for (const int directions : {1, 2}) {
      for (const bool all_steps : {false, true}) {
        check_reference({.inputs = 2,
                         .hidden = 3,
                         .directions = directions,
                         .all_steps = all_steps,
                         .cell = cell});
      }
    }
  }
}
