#include "gatework/core/stream_plan.hpp"

#include "gatework/kernels/devices.hpp"

namespace gatework {

StreamPlan::StreamPlan(Precision precision, const std::string& instruction_set)
    : kernels(stream_kernels(instruction_set)),
      cpu_(make_backend({.threads = 1, .instruction_set = instruction_set})),
      precision_(cpu_->precision_for(precision)) {}

Range StreamPlan::add_state(Index width) {
  places.end += width;
  return {places.end - width, places.end};
}

Range StreamPlan::add_scratch(Index width) {
  places.begin -= divide_up(width, stream_line) * stream_line;
  return {places.begin, places.begin + width};
}

Range StreamPlan::add_stage(const StreamStage& stage) { return stages.emplace_back(stage).y; }

Range StreamPlan::add_product(Range x, const Parameter& weights, const Parameter* bias) {
  const Precision precision = precision_of(weights);
  const float* packed = kernels.pack_product(copy_of(weights).view(), precision, new_room());
  return add_stage({.operation = StreamStage::Operation::product,
                    .input = {x, packed},
                    .y = add_scratch(weights.values().columns()),
                    .bias = bias == nullptr ? nullptr : keep(*bias).data,
                    .precision = precision});
}

// A cell multiplies floats itself. Integers need a stage of their own.
StreamProduct StreamPlan::product_for_cell(Range x, const Parameter& weights, Index hidden) {
  if (precision_of(weights) != Precision::fp32) return {add_product(x, weights, nullptr)};
  return {x, kernels.pack_cell(copy_of(weights).view(), hidden, new_room())};
}

// Rounding x would take longer than a small product does.
Precision StreamPlan::precision_of(const Parameter& weights) const {
  const bool is_small = weights.values().rows() < 32 || weights.size() < 8192;
  return is_small ? Precision::fp32 : precision_;
}

ConstMatrix StreamPlan::keep(const Parameter& parameter) {
  return copies_.emplace_back(copy_of(parameter)).view();
}

Tensor StreamPlan::copy_of(const Parameter& parameter) const {
  const Tensor& values = parameter.values();
  Tensor copy(*cpu_, values.rows(), values.columns());
  values.backend().download(values.view(), copy.view());
  return copy;
}

}  // namespace gatework
