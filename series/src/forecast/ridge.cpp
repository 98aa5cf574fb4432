#include "forecast/ridge.hpp"

#include <algorithm>

#include <Eigen/Cholesky>

#include "gatework/core/inference.hpp"
#include "gatework/core/layers/dense.hpp"

namespace gatework {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// With the windows as the rows of X and their horizons as those of Y.
struct NormalEquations {
  Eigen::MatrixXd xx;  // X^T X
  Eigen::MatrixXd xy;  // X^T Y
};

// The device sums a batch in fp32, and the batches are added in double precision.
NormalEquations normal_equations(Network& ridge, const Examples& examples) {
  Backend& backend = ridge.backend();
  const PrecisionScope exact(backend, Precision::fp32);
  const Index width = ridge.batch().input().features;
  NormalEquations sums = {Eigen::MatrixXd::Zero(width, width),
                          Eigen::MatrixXd::Zero(width, ridge.output().width)};
  Tensor product(backend);
  const auto add = [&](ConstMatrix right, Eigen::MatrixXd& sum) {
    backend.zero(product.resize(width, right.columns));
    backend.add_gradients(ridge.batch().features(), right, product.view(), nullptr);
    const std::vector<float> values = product.download();
    sum += Eigen::Map<const RowMajor>(values.data(), width, right.columns).cast<double>();
  };
  for_each_batch(ridge, examples, {0, examples.size()}, [&] {
    add(ridge.batch().features(), sums.xx);
    add(ridge.batch().targets(), sums.xy);
  });
  return sums;
}

// Plain ridge draws a forecast toward the window's mean. A series that wanders does better if it is
// drawn toward the last value, with older inputs penalised more, as under the Minnesota prior.
struct Penalty {
  double strength = 0;
  bool favours_recent = false;
};

RowMajor solve(const NormalEquations& sums, const LagExamples::Layout& layout, Penalty penalty) {
  const Index last_value = layout.lags - 1;
  const double windows = sums.xx(layout.width() - 1, layout.width() - 1);
  const double usual = sums.xx.diagonal().head(layout.lags).mean() + 1e-6 * windows + 1e-9;
  Eigen::MatrixXd left = sums.xx;
  Eigen::MatrixXd right = sums.xy;
  for (Index input = 0; input < layout.width(); ++input) {
    const double weight = penalty.strength * std::max(usual, sums.xx(input, input)) *
                          (penalty.favours_recent ? layout.age_of(input) : 1);
    left(input, input) += weight;
    if (penalty.favours_recent && input == last_value) right.row(input).array() += weight;
  }
  const Eigen::LLT<Eigen::MatrixXd> factors(left);
  if (factors.info() != Eigen::Success) return RowMajor::Zero(right.rows(), right.cols());
  return factors.solve(right).cast<float>();
}

}  // namespace

std::unique_ptr<Network> build_ridge(const ForecastRules& rules, Index features, Backend& backend) {
  auto ridge = std::make_unique<Network>(
      backend, Input{.features = LagExamples::Layout(rules, features).width()});
  ridge->add<Dense>({.units = rules.horizon});
  for (Parameter& parameter : ridge->parameters()) backend.zero(parameter.change().view());
  return ridge;
}

void fit_ridge(Network& ridge, const ForecastData& data, std::span<const Window> validation) {
  const ForecastRules& rules = data.recipe.rules;
  const LagExamples::Layout layout(rules, data.schema.features.width());
  // One solution serves every step, so it cannot leave a missing value out, and learns the filled
  // one.
  const std::vector<Window> windows = mostly_known(
      data.set, windows_to_learn_from(data.set, rules, Part::train, true), {0, rules.horizon});
  const NormalEquations sums =
      normal_equations(ridge, LagExamples(data.set, rules, windows).view());

  std::vector<Penalty> penalties = {{1e-2}};
  if (!validation.empty()) {
    for (const double strength : {1e-5, 1e-3, 0.06, 0.3, 2.0}) penalties.push_back({strength});
    for (const double strength : {1e-5, 2e-4, 4e-3, 0.1}) penalties.push_back({strength, true});
  }
  std::vector<RowMajor> solutions(penalties.size());
#pragma omp parallel for schedule(dynamic) num_threads(ridge.backend().threads())
  for (std::size_t at = 0; at < penalties.size(); ++at)
    solutions[at] = solve(sums, layout, penalties[at]);

  const auto adopt = [&ridge](const RowMajor& weights) {
    ridge.parameters()["dense1.weights"].change().upload(
        {weights.data(), static_cast<std::size_t>(weights.size())});
  };
  const std::vector<Window> some = thinned(validation, 4096);
  const LagExamples held_out(data.set, rules, some);
  std::vector<double> errors;
  for (const RowMajor& weights : solutions) {
    adopt(weights);
    errors.push_back(evaluate(ridge, held_out.view()).loss);
  }
  adopt(solutions[std::ranges::min_element(errors) - errors.begin()]);
}

}  // namespace gatework
