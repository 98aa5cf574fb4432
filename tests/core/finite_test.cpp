// NaN and infinity in what a caller hands in are named, and never reach a weight.
#include <cmath>

#include <doctest/doctest.h>

#include "gatework/core/learners.hpp"
#include "gatework/core/trainer.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

// Two sequences, of 1 and 3 steps, with two features at each step and two targets for each.
struct Numbers {
  [[nodiscard]] Examples view() const {
    return {.offsets = offsets, .features = features, .targets = targets};
  }

  std::vector<std::int64_t> offsets = {0, 1, 4};
  std::vector<float> features = {1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<float> targets = {0, 1, 1, 0};
};

void build(Network& network) {
  network.add<Lstm>({.hidden = 2});
  network.parameters().initialise(1);
}

TEST_CASE("training names a feature or a target that is not finite, and keeps the weights") {
  const auto backend = make_backend();
  Network network(*backend, {.features = 2});
  build(network);
  const std::vector<float> before = all_values(network);
  Numbers bad;
  bad.features[7] = NAN;
  check_refusal([&] { train(network, bad.view(), {}, {}); },
                {"training example 1 has NaN as feature 1 of step 2"});
  bad = {};
  bad.targets[1] = -INFINITY;
  check_refusal([&] { train(network, Numbers().view(), bad.view(), {}); },
                {"validation example 0 has infinity as target 1,"});
  CHECK((all_values(network) == before));
}

TEST_CASE("a classic learner names a feature that is not finite") {
  const std::vector<std::int64_t> offsets = {0, 1, 2};
  const std::vector<float> features = {1, 2, NAN, 4};
  const std::vector<std::int32_t> labels = {0, 1};
  check_refusal(
      [&] {
        fit_learner({.kind = LearnerKind::logistic}, {{.features = 2}},
                    {offsets, {}, features, labels}, 1);
      },
      {"example 1 has NaN as feature 0"});
}

TEST_CASE("Adam refuses a gradient that is not finite, and goes on as if it had not been given") {
  for_each_backend([](Backend& backend) {
    const auto result_after = [&](const std::vector<float>& bad_values) {
      Network network(backend, {.features = 2});
      build(network);
      Adam adam(network.parameters(), {});
      const auto step = [&](float gradient) {
        network.load_all(Numbers().view());
        network.forward(training);
        backward(network, {1, 1, gradient, 1});
        adam.step();
      };
      for (const float bad : bad_values) check_refusal([&] { step(bad); }, {"NaN or infinite"});
      step(1);
      return all_values(network);
    };
    CHECK((result_after({NAN, INFINITY, 1e30F}) == result_after({})));
  });
}

}  // namespace
}  // namespace gatework::test
