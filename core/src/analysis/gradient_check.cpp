#include "gatework/core/gradient_check.hpp"

#include <cmath>
#include <numeric>

namespace gatework {
namespace {

using Values = std::vector<float>;

double dot(const Values& left, const Values& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0, std::plus(),
                            std::multiplies<double>());
}

// `loss_at` is called last with `start`.
double slope_error(Random& random, const Values& start, const Values& gradient,
                   const std::function<double(const Values&)>& loss_at) {
  constexpr float step = 4e-3F;
  double worst = 0;
  // The slope along a random direction is about as large as the gradient's norm.
  double scale = std::sqrt(dot(gradient, gradient));
  for (int trial = 0; trial < 3; ++trial) {
    const Values direction = random.uniforms(start.size());
    const auto moved = [&](float distance) {
      Values values = start;
      for (std::size_t at = 0; at < values.size(); ++at) values[at] += distance * direction[at];
      return loss_at(values);
    };
    const double slope = (moved(step) - moved(-step)) / (2 * step);
    const double gap = std::abs(slope - dot(gradient, direction));
    worst = std::isnan(gap) ? INFINITY : std::max(worst, gap);
    scale = std::max(scale, std::abs(slope));
  }
  loss_at(start);
  return worst == 0 ? 0 : worst / scale;
}

}  // namespace

std::vector<GradientError> check_gradients(Network& network, Dataset examples, std::uint32_t seed) {
  Random random(seed);
  std::vector<Examples> inputs(examples.inputs().begin(), examples.inputs().end());
  const auto forward = [&] {
    network.load_all(inputs);
    return network.forward({.training = true, .seed = seed});
  };
  const ConstMatrix output = forward();
  const Values weights = random.uniforms(output.rows * output.columns);
  const auto loss = [&] { return dot(download(network.backend(), forward()), weights); };

  const Tensor d_output = tensor_of(network.backend(), weights, output.rows, output.columns);
  network.parameters().clear_gradients();
  const Values d_features = download(network.backend(), network.backward(d_output.view()));
  std::vector<GradientError> errors;
  for (Parameter& parameter : network.parameters()) {
    if (!parameter.settings().trainable) continue;
    const auto loss_at = [&](const Values& values) {
      parameter.change().upload(values);
      return loss();
    };
    errors.push_back({parameter.name(), slope_error(random, parameter.values().download(),
                                                    parameter.gradient().download(), loss_at)});
  }
  network.parameters().clear_gradients();
  if (network.batch().input().features == 0) return errors;
  const Index first = inputs[0].offsets.front() * network.batch().input().features;
  Values features(inputs[0].features.begin(), inputs[0].features.end());
  inputs[0].features = features;
  const auto loss_at = [&](const Values& values) {
    std::ranges::copy(values, features.begin() + first);
    return loss();
  };
  const Values start(features.begin() + first, features.begin() + first + std::ssize(d_features));
  errors.push_back({"features", slope_error(random, start, d_features, loss_at)});
  return errors;
}

}  // namespace gatework
