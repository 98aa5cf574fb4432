#include "gatework/core/adam.hpp"

#include <cmath>

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {

Adam::Adam(Parameters& parameters, AdamSettings settings)
    : parameters_(parameters),
      backend_(parameters.backend()),
      settings_(settings),
      squared_norm_(backend_, 1, 1),
      device_rows_(backend_) {
  const auto is_decay = [](double beta) { return beta >= 0 && beta < 1; };
  const bool valid = settings.learning_rate > 0 && settings.epsilon > 0 &&
                     is_decay(settings.beta1) && is_decay(settings.beta2);
  if (!valid) {
    throw Error("Adam needs a learning rate and epsilon above 0, and betas from 0 to below 1");
  }
  const auto zeros_like = [this](const Tensor& values) {
    Tensor zeros(backend_, values.rows(), values.columns());
    backend_.zero(zeros.view());
    return zeros;
  };
  for (Parameter& parameter : parameters) {
    if (!parameter.settings().trainable) continue;
    moments_.push_back(
        {&parameter, zeros_like(parameter.values()), zeros_like(parameter.values())});
  }
}

// Both averages start at zero, so after t steps they are too small by the factor 1 - beta^t.
AdamCoefficients Adam::coefficients(const Parameter& parameter) const {
  const AdamOverrides own = parameter.settings().adam;
  const double rate = settings_.learning_rate * own.rate_factor;
  const double epsilon = own.epsilon > 0 ? own.epsilon : settings_.epsilon;
  const double mean_correction = 1 - std::pow(settings_.beta1, steps_);
  const double root_correction = std::sqrt(1 - std::pow(settings_.beta2, steps_));
  const double epsilon_scale = settings_.epsilon_after_correction ? root_correction : 1;
  return {.rate = static_cast<float>(rate * root_correction / mean_correction),
          .mean_gain = static_cast<float>(1 - settings_.beta1),
          .square_gain = static_cast<float>(1 - settings_.beta2),
          .epsilon = static_cast<float>(epsilon * epsilon_scale),
          .decay = static_cast<float>(settings_.learning_rate * settings_.weight_decay)};
}

std::vector<Tensor*> Adam::moments() {
  std::vector<Tensor*> tensors;
  for (Moments& moments : moments_) tensors.insert(tensors.end(), {&moments.mean, &moments.square});
  return tensors;
}

// The norm is finite only if every gradient is, and its square too, which the update needs.
void Adam::step() {
  const Zone zone("optimiser");
  list_rows();
  find_squared_norm();
  float squared_norm = 0;
  backend_.download(squared_norm_.view(), {&squared_norm, 1, 1, 1});
  if (std::isfinite(squared_norm)) return update();
  parameters_.clear_gradients();
  throw Error(
      "a gradient is NaN or infinite, so the step was not taken: the weights are as they were, and "
      "the gradients are cleared; look for NaN, infinity or a huge number in the input, the "
      "targets or the loss's gradient");
}

void Adam::step_unchecked() {
  const Zone zone("optimiser");
  list_rows();
  if (settings_.clip_norm > 0) find_squared_norm();
  update();
}

std::span<const RowList> Adam::list_rows() {
  const auto is_sparse = [this](const Moments& moments) {
    return moments.parameter->settings().sparse && !settings_.update_all_rows;
  };
  touched_rows_.clear();
  for (const Moments& moments : moments_) {
    if (is_sparse(moments)) touched_rows_.append_range(moments.parameter->touched_rows());
  }
  const std::int32_t* next = upload(backend_, touched_rows_, device_rows_);
  rows_.clear();
  for (const Moments& moments : moments_) {
    if (is_sparse(moments)) {
      rows_.push_back({std::ssize(moments.parameter->touched_rows()), next});
      next += rows_.back().count;
    } else {
      rows_.push_back({moments.parameter->settings().rows});
    }
  }
  return rows_;
}

void Adam::find_squared_norm() {
  gradients_.clear();
  for (std::size_t at = 0; at < moments_.size(); ++at) {
    gradients_.push_back({moments_[at].parameter->gradient().view(), rows_[at]});
  }
  backend_.sum_squares(gradients_, squared_norm_.view().data);
}

void Adam::update() {
  ++steps_;
  updates_.clear();
  for (std::size_t at = 0; at < moments_.size(); ++at) {
    auto& [parameter, mean, square] = moments_[at];
    parameter->forget_touched_rows();
    updates_.push_back(
        {.coefficients = coefficients(*parameter),
         .values = parameter->change().view(),
         .gradient = parameter->gradient().view(),
         .mean = mean.view(),
         .square = square.view(),
         .rows = rows_[at],
         .squared_norm = settings_.clip_norm > 0 ? squared_norm_.view().data : nullptr,
         .max_norm = static_cast<float>(settings_.clip_norm)});
  }
  backend_.adam_all(updates_);
}

}  // namespace gatework
