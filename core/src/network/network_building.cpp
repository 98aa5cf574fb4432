// Putting a network together, and describing the result.
#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "gatework/core/layers/embedding.hpp"
#include "gatework/core/layers/spread.hpp"
#include "gatework/core/network.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {

Network::Network(Backend& backend, Input input) : Network(backend, std::vector<Step>{input}) {}

Network::Network(Backend& backend, const std::vector<Step>& steps, const Parameters* original)
    : parameters_(backend, original), scratch_(backend), d_features_(backend) {
  if (steps.empty() || !std::holds_alternative<Input>(steps[0])) {
    throw Error("a network must begin with an input");
  }
  for (const Step& step : steps) {
    if (const auto* input = std::get_if<Input>(&step)) add_input(*input);
    if (const auto* layer = std::get_if<LayerSpec>(&step)) add_layer(*layer);
    if (const auto* how = std::get_if<Merge>(&step)) merge(*how);
  }
}

std::unique_ptr<Network> Network::replica(Backend& backend) const {
  std::unique_ptr<Network> other(new Network(backend, steps_, &parameters_));
  other->parameters_.share(parameters_);
  other->calibration_ = calibration_;
  other->preferred_ = preferred_;
  return other;
}

void Network::write(SafetensorsWriter& writer) const {
  calibration_.write(writer, "vote_weights");
  writer.add(parameters_);
}

void Network::read(const SafetensorsFile& file) {
  calibration_ = Calibration::read(file, "vote_weights", calibration_.voters());
  file.load(parameters_);
}

void Network::add_input(Input input) {
  batches_.emplace_back(backend(), input);
  branches_.push_back({.input = std::ssize(batches_) - 1});
  steps_.emplace_back(input);
}

// With its name, and with no layer or shape yet.
Network::Stage Network::next_stage(std::string_view kind,
                                   const std::vector<Source>& sources) const {
  std::string name = fmt::format("{}{}", kind, std::ranges::count(stages_, kind, &Stage::kind) + 1);
  if (calibration_.voters() > 1) throw Error(name + " cannot follow a vote, which ends a network");
  const auto learns = [this](Source source) { return needs_gradient(source); };
  return {.kind = kind,
          .name = name,
          .sources = sources,
          .state = {state_width(), state_width()},
          .needs_gradient = std::ranges::any_of(sources, learns),
          .y = Tensor(backend()),
          .dy = Tensor(backend())};
}

const Layer& Network::add_layer(const LayerSpec& spec) {
  const bool gets_bare_tokens = output().width == 0;
  if (!spec.reads_token_rows && !gets_bare_tokens && output().rows == Rows::tokens) add<Spread>();
  Source& branch = branches_.back();
  Stage stage = next_stage(spec.kind, {branch});
  if (gets_bare_tokens != (spec.kind == Embedding::kind)) {
    throw Error(fmt::format(
        "{} cannot go there: a network that reads tokens has one embedding, as its first layer",
        stage.name));
  }
  const Index earlier_parameters = std::ranges::distance(parameters_);
  stage.layer = spec.make({.name = stage.name,
                           .number = static_cast<std::uint32_t>(stages_.size()),
                           .input = output(),
                           .vocabulary = batch(branch.input).input().vocabulary,
                           .parameters = parameters_,
                           .scratch = scratch_});
  stage.shape = stage.layer->output();
  stage.state.end += stage.layer->state_width();
  for (Parameter& parameter : parameters_ | std::views::drop(earlier_parameters)) {
    stage.parameters.push_back(&parameter);
    if (parameter.settings().trainable) stage.needs_gradient = true;
  }
  stages_.push_back(std::move(stage));
  branch.stage = std::ssize(stages_) - 1;
  steps_.emplace_back(spec);
  return *stages_.back().layer;
}

void Network::merge(Merge how) {
  const auto differs = [this](Source any) { return shape_of(any).width != output().width; };
  if (how == Merge::vote && std::ranges::any_of(branches_, differs)) {
    throw Error("voters must give as many logits each");
  }
  Stage stage = next_stage(how == Merge::vote ? "vote" : "join", branches_);
  stage.shape = {Rows::sequences};
  for (const Source branch : branches_) {
    if (shape_of(branch).rows != Rows::sequences || branch.stage < 0) {
      throw Error(
          stage.name +
          " needs one vector for each sequence; put a mean, a maximum, or a recurrent layer that "
          "does not have all_steps set, before it");
    }
    stage.shape.width += shape_of(branch).width;
  }
  if (how == Merge::vote) calibration_ = Calibration::even(std::ssize(branches_));
  stages_.push_back(std::move(stage));
  branches_ = {{.input = 0, .stage = std::ssize(stages_) - 1}};
  steps_.emplace_back(how);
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

Index LayerSummary::parameter_count() const {
  Index count = 0;
  for (const Parameter* parameter : parameters) count += parameter->size();
  return count;
}

std::vector<LayerSummary> Network::summary() const {
  std::vector<LayerSummary> layers;
  for (const Stage& stage : stages_) {
    LayerSummary& layer = layers.emplace_back(LayerSummary{.name = stage.name,
                                                           .output = stage.shape,
                                                           .layer = stage.layer.get(),
                                                           .parameters = stage.parameters,
                                                           .input = stage.sources[0].input});
    if (stage.layer) layer.description = stage.layer->describe();
    for (const Source source : stage.sources) {
      if (source.stage < 0) continue;
      layer.sources.push_back(source.stage);
      if (stage.layer) continue;
      layer.description += (layer.description.empty() ? "" : ", ") + stages_[source.stage].name;
    }
  }
  return layers;
}

}  // namespace gatework
