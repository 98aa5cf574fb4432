// Every back end's single operations against plain loops.
#include <doctest/doctest.h>

#include "gatework/core/parameters.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

void check_products(Index rows, Index inputs, Index outputs) {
  INFO(rows, " x ", inputs, " x ", outputs);
  Random random(rows + inputs);
  const auto x = draw(random, rows * inputs);
  const auto w = draw(random, inputs * outputs);
  const auto bias = draw(random, outputs);
  const auto dy = draw(random, rows * outputs);
  // The gradients start as copies of the weights, to show that they are added to.
  std::vector<double> y(dy.size());
  std::vector<double> dx(x.size());
  std::vector<double> dw(w.begin(), w.end());
  std::vector<double> d_bias(bias.begin(), bias.end());
  for (Index r = 0; r < rows; ++r) {
    for (Index n = 0; n < outputs; ++n) {
      y[r * outputs + n] = bias[n];
      d_bias[n] += dy[r * outputs + n];
      for (Index k = 0; k < inputs; ++k) {
        y[r * outputs + n] += double{x[r * inputs + k]} * w[k * outputs + n];
        dx[r * inputs + k] += double{dy[r * outputs + n]} * w[k * outputs + n];
        dw[k * outputs + n] += double{x[r * inputs + k]} * dy[r * outputs + n];
      }
    }
  }

  const auto check = [&](Backend& backend) {
    Parameter weights(backend, {.rows = inputs, .columns = outputs});
    weights.change().upload(w);
    Tensor sums = tensor_of(backend, bias, outputs);
    const Tensor in = tensor_of(backend, x, inputs);
    const Tensor back = tensor_of(backend, dy, outputs);
    Tensor result = tensor_of(backend, std::vector(y.size(), NAN), outputs);
    backend.project(in.view(), weights.weights(), sums.view().data, result.view());
    CHECK_LT(relative_error(result.download(), y), 3e-6);
    result = tensor_of(backend, std::vector(x.size(), NAN), inputs);
    backend.project_back(back.view(), weights.weights(), result.view());
    CHECK_LT(relative_error(result.download(), dx), 3e-6);
    result = tensor_of(backend, w, outputs);
    backend.add_gradients(in.view(), back.view(), result.view(), sums.view().data);
    CHECK_LT(relative_error(result.download(), dw), 5e-6);
    CHECK_LT(relative_error(sums.download(), d_bias), 5e-6);
  };
  for_each_backend(check, 3);
}

TEST_CASE("products match plain loops, at sizes on both sides of every block's edge") {
  for (Index size = 1; size <= 14; ++size) check_products(size, 15 - size, 5 * size);
  check_products(0, 3, 4);
  check_products(97, 513, 65);
  check_products(2, 300, 1030);
  check_products(400, 520, 260);
  check_products(6200, 9, 70);
}

TEST_CASE("tanh is within 4e-7 and sigmoid within 2e-7, and both stay in range and keep NaN") {
  std::vector<float> x = {NAN, INFINITY, -INFINITY, 1e30F, -1e30F, 1e-30F};
  for (int step = -20'000; step <= 20'000; ++step) x.push_back(step * 1e-3F);
  const auto check = [&](Activation function, auto exact, float lowest, double error) {
    std::vector<double> expected(x.size() - 1);
    std::transform(x.begin() + 1, x.end(), expected.begin(), exact);
    for_each_backend([&](Backend& backend) {
      Tensor values = tensor_of(backend, x, std::ssize(x));
      backend.activate(function, values.view(), values.view());
      const std::vector<float> y = values.download();
      CHECK(std::isnan(y.front()));
      CHECK_LT(largest_error(std::span(y).subspan(1), expected), error);
      CHECK(std::all_of(y.begin() + 1, y.end(), [&](float v) { return v >= lowest && v <= 1; }));
    });
  };
  check(Activation::tanh, [](double v) { return std::tanh(v); }, -1, 4e-7);
  check(Activation::sigmoid, [](double v) { return 1 / (1 + std::exp(-v)); }, 0, 2e-7);
}

TEST_CASE("kernels leave the caller's handling of denormal numbers as it was") {
  for_each_backend([](Backend& backend) {
    Tensor values = tensor_of(backend, std::vector(50'000, 1.0F), 100);
    backend.activate(Activation::relu, values.view(), values.view());
    const volatile float smallest_normal = std::numeric_limits<float>::min();
    CHECK_GT(smallest_normal / 4, 0);
  });
}

TEST_CASE("a tensor that would not fit in memory is refused with advice") {
  for_each_backend([](Backend& backend) {
    check_refusal([&] { return Tensor(backend, 1 << 30, 1 << 20); }, {"memory", "batch size"});
    check_refusal([&] { return Tensor(backend, Index{1} << 40, Index{1} << 40); }, {"memory"});
  });
}

TEST_CASE("an instruction set that the processor lacks is refused, with those that it has") {
  check_refusal([] { make_backend({.instruction_set = "mmx"}); }, {"mmx", "baseline"});
}

}  // namespace
}  // namespace gatework::test
