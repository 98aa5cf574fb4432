#include "gatework/core/adam.hpp"

#include <cmath>

#include "gatework/kernels/error.hpp"

namespace gatework {

Adam::Adam(Parameters& parameters, AdamSettings settings)
    : backend_(parameters.backend()), settings_(settings), rows_(backend_) {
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
AdamCoefficients Adam::coefficients() const {
  const double mean_correction = 1 - std::pow(settings_.beta1, steps_);
  const double root_correction = std::sqrt(1 - std::pow(settings_.beta2, steps_));
  const double epsilon_scale = settings_.epsilon_after_correction ? root_correction : 1;
  return {.rate = static_cast<float>(settings_.learning_rate * root_correction / mean_correction),
          .mean_gain = static_cast<float>(1 - settings_.beta1),
          .square_gain = static_cast<float>(1 - settings_.beta2),
          .epsilon = static_cast<float>(settings_.epsilon * epsilon_scale)};
}

void Adam::step() {
  ++steps_;
  for (auto& [parameter, mean, square] : moments_) {
    AdamUpdate update = {.coefficients = coefficients(),
                         .values = parameter->change().view(),
                         .gradient = parameter->gradient().view(),
                         .mean = mean.view(),
                         .square = square.view(),
                         .row_count = mean.rows()};
    if (parameter->settings().sparse && !settings_.update_all_rows) {
      update.rows = upload(backend_, parameter->touched_rows(), rows_);
      update.row_count = std::ssize(parameter->touched_rows());
    }
    backend_.adam(update);
    parameter->forget_touched_rows();
  }
}

}  // namespace gatework
