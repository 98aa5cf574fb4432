#include "gatework/core/network.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "gatework/core/layers/embedding.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {

Network::Network(Backend& backend, Input input)
    : input_(input), parameters_(backend), batch_(backend, input) {}

Site Network::next_site(std::string_view kind) {
  const auto same_kind = [kind](const Stage& stage) {
    return stage.name.substr(0, stage.name.find_last_not_of("0123456789") + 1) == kind;
  };
  std::string name = fmt::format("{}{}", kind, std::ranges::count_if(stages_, same_kind) + 1);
  const bool gets_bare_tokens = output().width == 0;
  if (gets_bare_tokens != (kind == Embedding::kind)) {
    throw Error(fmt::format(
        "{} cannot go there: a network that reads tokens has one embedding, as its first layer",
        name));
  }
  return {.name = std::move(name),
          .number = static_cast<std::uint32_t>(stages_.size()),
          .input = output(),
          .vocabulary = input_.vocabulary,
          .parameters = parameters_};
}

void Network::append(const Site& site, std::unique_ptr<Layer> layer) {
  const auto is_trainable = [](const Parameter& any) { return any.settings().trainable; };
  const bool needs_gradient = input_.features > 0 || std::ranges::any_of(parameters_, is_trainable);
  stages_.push_back(
      {site.name, std::move(layer), needs_gradient, Tensor(backend()), Tensor(backend())});
}

void Network::load(const Examples& examples, std::span<const std::int32_t> chosen) {
  pass_ = {};
  batch_.load(examples, chosen);
}

ConstMatrix Network::forward(Pass pass) {
  for (const Parameter& parameter : parameters_) {
    if (parameter.version() > 0) continue;
    throw Error(fmt::format("{} has no values yet; call parameters().initialise(seed) first",
                            parameter.name()));
  }
  pass_ = {};
  ConstMatrix x = batch_.features();
  for (Stage& stage : stages_) {
    const Shape shape = stage.layer->output();
    const Matrix y = stage.y.resize(batch_.count(shape.rows), shape.width);
    stage.layer->forward({.batch = batch_, .pass = pass, .x = x, .y = y});
    x = y;
  }
  pass_ = pass;
  return x;
}

ConstMatrix Network::backward(ConstMatrix d_output) {
  // An LSTM overwrites its record of the forward pass, so each can be followed only once.
  const Pass pass = std::exchange(pass_, {});
  if (!pass.training) throw Error("backward() must follow a forward() with `training` set, once");
  if (d_output.rows != batch_.count(output().rows) || d_output.columns != output().width) {
    throw Error(fmt::format("the output is {} x {}, but its gradient is {} x {}",
                            batch_.count(output().rows), output().width, d_output.rows,
                            d_output.columns));
  }
  ConstMatrix dy = d_output;
  for (Index at = std::ssize(stages_) - 1; at >= 0 && stages_[at].needs_gradient; --at) {
    Stage& stage = stages_[at];
    const ConstMatrix x = at == 0 ? batch_.features() : stages_[at - 1].y.view();
    const bool needs_dx = at == 0 ? input_.features > 0 : stages_[at - 1].needs_gradient;
    const Matrix dx = needs_dx ? stage.dx.resize(x.rows, x.columns) : Matrix{};
    stage.layer->backward(
        {.batch = batch_, .pass = pass, .x = x, .y = stage.y.view(), .dy = dy, .dx = dx});
    dy = dx;
  }
  return input_.features > 0 ? dy : ConstMatrix{};
}

Shape Network::output() const {
  if (!stages_.empty()) return stages_.back().layer->output();
  return {input_.features > 0 ? Rows::positions : Rows::tokens, input_.features};
}

Schedule Network::schedule() const {
  const auto is_stepwise = [](const Stage& stage) { return stage.layer->runs_stepwise(); };
  return std::ranges::any_of(stages_, is_stepwise) ? Schedule::stepwise : Schedule::fused;
}

std::vector<LayerSummary> Network::summary() const {
  std::vector<LayerSummary> layers;
  for (const Stage& stage : stages_) {
    layers.push_back({stage.name, stage.layer->describe(), stage.layer->output()});
    for (const Parameter& parameter : parameters_) {
      if (parameter.name().starts_with(stage.name + "."))
        layers.back().parameters += parameter.size();
    }
  }
  return layers;
}

}  // namespace gatework
