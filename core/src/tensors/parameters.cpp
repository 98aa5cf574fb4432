#include "gatework/core/parameters.hpp"

#include <fmt/format.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

Parameter::Parameter(Backend& backend, Settings settings, const Parameter* original)
    : backend_(backend),
      settings_(std::move(settings)),
      values_(original != nullptr
                  ? original->values_
                  : std::make_shared<Tensor>(backend, settings_.rows, settings_.columns)),
      gradient_(backend),
      for_forward_(std::make_shared<PackedCopy>(Buffer(backend))),
      for_backward_{Buffer(backend)},
      is_touched_(settings_.sparse ? settings_.rows : 0) {}

void Parameter::own_packed_copy() {
  if (for_forward_.use_count() != 1) for_forward_ = std::make_shared<PackedCopy>(Buffer(backend_));
}

Weights Parameter::weights() {
  if (for_forward_->precision != backend_.precision()) own_packed_copy();
  return {values_->view(), for_forward_.get(), &for_backward_};
}

Tensor& Parameter::change() {
  if (values_.use_count() > 1) {
    auto own = std::make_shared<Tensor>(backend_, settings_.rows, settings_.columns);
    backend_.copy(values_->view(), own->view());
    backend_.synchronise();  // the other holders may let go of the old values at any time
    values_ = std::move(own);
  }
  ++version_;
  own_packed_copy();
  for_forward_->fresh = false;
  for_backward_.fresh = false;
  return *values_;
}

// Frozen weights, such as a pretrained encoder's, are packed only once for all threads.
void Parameter::share(const Parameter& other) {
  values_ = other.values_;
  version_ += other.version_;
  settings_.trainable = other.settings_.trainable;
  const bool is_packed_for_good = !settings_.trainable && other.for_forward_->fresh;
  for_forward_ =
      is_packed_for_good ? other.for_forward_ : std::make_shared<PackedCopy>(Buffer(backend_));
  for_backward_.fresh = false;
}

Tensor& Parameter::gradient() {
  if (gradient_.rows() == 0) backend_.zero(gradient_.resize(settings_.rows, settings_.columns));
  return gradient_;
}

void Parameter::touch(std::span<const std::int32_t> rows) {
  for (const std::int32_t row : rows) {
    if (!is_touched_[row]) touched_rows_.push_back(row);
    is_touched_[row] = true;
  }
}

void Parameter::forget_touched_rows() {
  for (const std::int32_t row : touched_rows_) is_touched_[row] = false;
  touched_rows_.clear();
}

Parameter& Parameters::add(Parameter::Settings settings) {
  if (settings.rows < 1 || settings.columns < 1) {
    throw Error(fmt::format("{} would be {} x {}; a layer's sizes must be at least 1",
                            settings.name, settings.rows, settings.columns));
  }
  const Parameter* original = original_ == nullptr ? nullptr : &original_->all_.at(all_.size());
  return all_.emplace_back(backend_, std::move(settings), original);
}

void Parameters::initialise(std::uint32_t seed) {
  std::uint32_t index = 0;
  for (Parameter& parameter : all_) {
    const Parameter::Settings& settings = parameter.settings();
    Random random(seed, Random::Use::weights, index++);
    std::vector<float> values(parameter.size());
    settings.initialiser(random,
                         {values.data(), settings.rows, settings.columns, settings.columns});
    parameter.change().upload(values);
  }
}

void Parameters::share(const Parameters& other) {
  for (std::size_t at = 0; at < all_.size(); ++at) all_[at].share(other.all_.at(at));
  original_ = nullptr;
}

void Parameters::require_values() const {
  for (const Parameter& parameter : all_) {
    if (parameter.version() > 0) continue;
    throw Error(fmt::format("{} has no values yet; call parameters().initialise(seed) first",
                            parameter.name()));
  }
}

void Parameters::clear_gradients() {
  for (Parameter& parameter : all_) {
    backend_.zero(parameter.gradient().view());
    parameter.forget_touched_rows();
  }
}

Parameter& Parameters::operator[](std::string_view name) {
  std::vector<std::string_view> names;
  for (Parameter& parameter : all_) {
    if (parameter.name() == name) return parameter;
    names.emplace_back(parameter.name());
  }
  throw Error(fmt::format("there is no parameter '{}', only {}", name, fmt::join(names, ", ")));
}

Index Parameters::count() const {
  Index numbers = 0;
  for (const Parameter& parameter : all_) numbers += parameter.size();
  return numbers;
}

std::uint64_t Parameters::version() const {
  std::uint64_t changes = 0;
  for (const Parameter& parameter : all_) changes += parameter.version();
  return changes;
}

}  // namespace gatework
