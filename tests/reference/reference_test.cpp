#include <cmath>
#include <numeric>
#include <random>

#include <doctest/doctest.h>

#include "reference/reference_lstm.hpp"

using reference::Values;

TEST_CASE("the reference's gradients match finite differences, element by element") {
  std::mt19937 random(1);
  const auto draw = [&](std::size_t count) {
    Values values(count);
    for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
    return values;
  };
  const std::vector<int> lengths = {4, 0, 1, 6};
  for (const int directions : {1, 2}) {
    for (const bool all_steps : {false, true}) {
      reference::Lstm lstm = {.inputs = 2,
                              .hidden = 3,
                              .directions = directions,
                              .all_steps = all_steps,
                              .w = draw(2 * 12 * directions),
                              .u = draw(3 * 12 * directions),
                              .b = draw(12 * directions)};
      Values x = draw(11 * 2);
      const Values dy = draw(forward(lstm, lengths, x).size());
      const auto loss = [&] {
        const Values y = forward(lstm, lengths, x);
        return std::inner_product(y.begin(), y.end(), dy.begin(), 0.0);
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
      const reference::Gradients d = backward(lstm, lengths, x, dy);
      check(lstm.w, d.w);
      check(lstm.u, d.u);
      check(lstm.b, d.b);
      check(x, d.x);
    }
  }
}
