// Putting a network together, and describing the result.
#include <algorithm>

#include <fmt/core.h>

#include "gatework/core/layers/embedding.hpp"
#include "gatework/core/network.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

bool belongs_to(const std::string& layer, const Parameter& parameter) {
  return parameter.name().starts_with(layer + ".");
}

}  // namespace

Network::Network(Backend& backend, Input input) : parameters_(backend), d_features_(backend) {
  add_input(input);
}

void Network::add_input(Input input) {
  batches_.emplace_back(backend(), input);
  branches_.push_back({.input = std::ssize(batches_) - 1});
}

std::string Network::next_name(std::string_view kind) const {
  const auto same_kind = [kind](const Stage& stage) {
    return stage.name.substr(0, stage.name.find_last_not_of("0123456789") + 1) == kind;
  };
  std::string name = fmt::format("{}{}", kind, std::ranges::count_if(stages_, same_kind) + 1);
  if (calibration_.voters() > 1) throw Error(name + " cannot follow a vote, which ends a network");
  return name;
}

Site Network::next_site(std::string_view kind) {
  std::string name = next_name(kind);
  const bool gets_bare_tokens = output().width == 0;
  if (gets_bare_tokens != (kind == Embedding::kind)) {
    throw Error(fmt::format(
        "{} cannot go there: a network that reads tokens has one embedding, as its first layer",
        name));
  }
  return {.name = std::move(name),
          .number = static_cast<std::uint32_t>(stages_.size()),
          .input = output(),
          .vocabulary = batches_[branches_.back().input].input().vocabulary,
          .parameters = parameters_};
}

void Network::append(const std::string& name, std::unique_ptr<Layer> layer) {
  const auto learns = [&](const Parameter& any) {
    return any.settings().trainable && belongs_to(name, any);
  };
  Source& branch = branches_.back();
  const Shape shape = layer->output();
  stages_.push_back({name,
                     std::move(layer),
                     {branch},
                     shape,
                     needs_gradient(branch) || std::ranges::any_of(parameters_, learns),
                     Tensor(backend()),
                     Tensor(backend())});
  branch.stage = std::ssize(stages_) - 1;
}

void Network::append_join(std::string_view kind) {
  Stage stage = {next_name(kind), nullptr,           branches_,        {Rows::sequences},
                 false,           Tensor(backend()), Tensor(backend())};
  for (const Source branch : branches_) {
    if (shape_of(branch).rows != Rows::sequences || branch.stage < 0) {
      throw Error(stage.name +
                  " needs one vector for each sequence; put a mean, a maximum, or an LSTM that "
                  "does not have all_steps set, before it");
    }
    stage.shape.width += shape_of(branch).width;
    stage.needs_gradient = stage.needs_gradient || needs_gradient(branch);
  }
  stages_.push_back(std::move(stage));
  branches_ = {{.input = 0, .stage = std::ssize(stages_) - 1}};
}

void Network::join() { append_join("join"); }

void Network::vote() {
  const auto differs = [this](Source any) { return shape_of(any).width != output().width; };
  if (std::ranges::any_of(branches_, differs)) throw Error("voters must give as many logits each");
  const Index voters = std::ssize(branches_);
  append_join("vote");
  calibration_ = Calibration::even(voters);
}

Shape Network::shape_of(Source source) const {
  if (source.stage >= 0) return stages_[source.stage].shape;
  const Input input = batches_[source.input].input();
  if (input.features > 0) return {Rows::positions, input.features};
  return {input.bag ? Rows::sequences : Rows::tokens, 0};
}

bool Network::needs_gradient(Source source) const {
  if (source.stage >= 0) return stages_[source.stage].needs_gradient;
  return source.input == 0 && batch().input().features > 0;
}

std::vector<LayerSummary> Network::summary() const {
  std::vector<LayerSummary> layers;
  for (const Stage& stage : stages_) {
    LayerSummary& layer = layers.emplace_back(
        LayerSummary{.name = stage.name, .output = stage.shape, .input = stage.sources[0].input});
    if (stage.layer) layer.description = stage.layer->describe();
    for (const Source source : stage.sources) {
      if (source.stage < 0) continue;
      layer.sources.push_back(source.stage);
      if (stage.layer) continue;
      layer.description += (layer.description.empty() ? "" : ", ") + stages_[source.stage].name;
    }
    for (const Parameter& parameter : parameters_) {
      if (belongs_to(stage.name, parameter)) layer.parameters += parameter.size();
    }
  }
  return layers;
}

}  // namespace gatework
