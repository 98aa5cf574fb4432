#include "gatework/core/layers/layer_norm.hpp"

namespace gatework {

ResidualNorm::ResidualNorm(const Site& site, const std::string& prefix, float its_epsilon)
    : backend(site.backend()),
      scale(site.add({prefix + "scale", 1, site.input.width, ones()})),
      shift(site.add({prefix + "shift", 1, site.input.width})),
      epsilon(its_epsilon) {}

void ResidualNorm::forward(ConstMatrix x, ConstMatrix residual, Matrix y) const {
  backend.normalise(
      {x, residual, scale.values().view().data, shift.values().view().data, epsilon, y});
}

// Every row used the same scale and shift, so their gradients are sums over the rows.
void LayerNorm::backward(const Backward& at) {
  Backend& backend = norm_.backend;
  const Matrix d_scale = scratch_.matrix(0, at.x.rows, at.x.columns);
  const Matrix dx = at.dx.data != nullptr ? at.dx : scratch_.matrix(1, at.x.rows, at.x.columns);
  backend.normalise_back(
      {at.x, at.dy, norm_.scale.values().view().data, norm_.epsilon, dx, d_scale});
  if (!at.pass.training) return;
  backend.add_rows(d_scale, norm_.scale.gradient().view().data);
  backend.add_rows(at.dy, norm_.shift.gradient().view().data);
}

onnx::Name LayerNorm::to_onnx(const Export& at) const {
  const auto vector = [&](const Parameter& any) {
    return at.graph.floats({any.size()}, any.values().download());
  };
  return at.graph.node("LayerNormalization", {at.x, vector(norm_.scale), vector(norm_.shift)},
                       {{"epsilon", norm_.epsilon}});
}

std::optional<Range> LayerNorm::to_stream(StreamPlan& plan, Range x) const {
  return plan.add_stage({.operation = StreamStage::Operation::normalisation,
                         .input = {x},
                         .y = plan.add_scratch(x.size()),
                         .bias = plan.keep(norm_.shift).data,
                         .scale = plan.keep(norm_.scale).data,
                         .epsilon = norm_.epsilon});
}

}  // namespace gatework
