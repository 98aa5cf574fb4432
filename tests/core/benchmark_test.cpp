#include "gatework/core/benchmark.hpp"

#include <array>
#include <cmath>

#include <doctest/doctest.h>

#include "gatework/core/device_check.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

// The CPU's schedules take 1 and 3 seconds, and transfers cost the GPU half a second.
ShapeTimings timed(int hidden, double gpu_seconds) {
  return {{{10}, hidden},
          {{Device::cpu, Schedule::stepwise, 3, 3},
           {Device::cpu, Schedule::fused, 1, 1},
           {Device::cuda, Schedule::fused, gpu_seconds, gpu_seconds + 0.5}}};
}

TEST_CASE("the GPU overtakes at the smallest size after which it always beats the CPU's best") {
  std::array results = {timed(64, 0.25), timed(8, 0.9), timed(16, 2), timed(32, 0.8),
                        timed(512, 9)};
  results.back().timings.pop_back();  // not timed on the GPU
  CHECK_EQ(results[0].speedup(results[0].timings[2], false).value_or(0), 4);
  CHECK_EQ(gpu_overtakes(results, false).value_or(LayerShape{}).hidden, 32);
  CHECK_EQ(gpu_overtakes(results, true).value_or(LayerShape{}).hidden, 64);
  CHECK_FALSE(gpu_overtakes(std::array{timed(8, 0.1), timed(16, 2)}, false).has_value());
}

TEST_CASE("results agree only within rounding, and never with NaN") {
  const std::array expected = {1.0F, 2.0F};
  CHECK_NOTHROW(require_agreement(std::array{1.00001F, 2.0F}, expected, {}, "x"));
  for (const float wrong : {1.001F, NAN}) {
    check_refusal([&] { require_agreement(std::array{wrong, 2.0F}, expected, {}, "the output"); },
                  {"disagree", "the output"});
  }
}

}  // namespace
}  // namespace gatework::test
