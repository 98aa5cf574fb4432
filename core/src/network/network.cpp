// Running a network. Building one is in network_building.cpp.
#include "gatework/core/network.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {
namespace {

Matrix part_of_state(Matrix state, Range columns) {
  if (state.data == nullptr || columns.size() == 0) return {};
  return state.column_range(columns.begin, columns.size());
}

}  // namespace

void Network::check_inputs(Dataset examples) const {
  const auto is_whole = [&](const Examples& input) { return input.size() == examples.size(); };
  if (examples.inputs().size() != batches_.size() ||
      !std::ranges::all_of(examples.inputs(), is_whole)) {
    throw Error(fmt::format("the network has {} inputs, and needs as many examples for each",
                            batches_.size()));
  }
}

void Network::load(Dataset examples, std::span<const std::int32_t> chosen) {
  const Zone zone("data");
  pass_ = {};
  check_inputs(examples);
  for (std::size_t input = 0; input < batches_.size(); ++input) {
    batches_[input].load(examples.inputs()[input], chosen);
  }
}

Index Network::length_of(Dataset examples, Index example) const {
  check_inputs(examples);
  Index length = 0;
  for (std::size_t input = 0; input < batches_.size(); ++input) {
    if (!batches_[input].input().bag) length += examples.inputs()[input].length(example);
  }
  return length;
}

Index Network::batch_positions() const {
  Index least = default_batch_positions;
  for (const Stage& stage : stages_) {
    if (stage.layer) least = std::min(least, stage.layer->batch_positions());
  }
  return least;
}

std::span<const std::int32_t> Network::first_that_fit(Dataset examples,
                                                      std::span<const std::int32_t> chosen,
                                                      Index budget) const {
  std::size_t count = 0;
  for (; count < chosen.size(); ++count) {
    budget -= length_of(examples, chosen[count]);
    if (budget < 0 && count > 0) break;
  }
  return chosen.first(count);
}

void Network::check_state(ConstMatrix state) const {
  const Index sequences = batch().count(Rows::sequences);
  if (state.rows == sequences && state.columns == state_width()) return;
  throw Error(fmt::format("the state must be {} x {}, with a row for each sequence, but is {} x {}",
                          sequences, state_width(), state.rows, state.columns));
}

ConstMatrix Network::forward_from(Matrix state, Pass pass) {
  check_state(state);
  return run(pass, state, {});
}

ConstMatrix Network::run(Pass pass, Matrix state, const ForwardHook& hook) {
  if (branches_.size() > 1) throw Error("the network's branches must end in join() or vote()");
  parameters_.require_values();
  pass_ = {};
  const PrecisionScope scope(backend(), precision_of(pass));
  for (Stage& stage : stages_) {
    const Zone zone("forward", 0, stage.name);
    const Batch& batch = batches_[stage.sources.front().input];
    const Matrix y = stage.y.resize(batch.count(stage.shape.rows), stage.shape.width);
    Index column = 0;
    copies_.clear();
    for (const Source source : stage.sources) {
      const ConstMatrix x = values_of(source);
      if (stage.layer) {
        stage.layer->forward({batch, pass, x, y, part_of_state(state, stage.state)});
      } else {
        copies_.push_back({x, y.column_range(column, x.columns)});
      }
      column += x.columns;
    }
    backend().copy_all(copies_);
    if (hook) hook(&stage - stages_.data(), y);
  }
  pass_ = pass;
  version_at_pass_ = parameters_.version();
  return values_of(branches_.front());
}

ConstMatrix Network::backward(ConstMatrix d_output, Matrix d_state) {
  if (d_state.data != nullptr) check_state(d_state);
  // A recurrent layer overwrites its record of the forward pass, so each can be followed only once.
  const Pass pass = std::exchange(pass_, {});
  if (!pass.records()) throw Error("backward() must follow a forward() with `training` set, once");
  if (version_at_pass_ != parameters_.version()) {
    throw Error("the weights have changed since forward(); call it again before backward()");
  }
  const ConstMatrix output = values_of(branches_.front());
  if (d_output.rows != output.rows || d_output.columns != output.columns) {
    throw Error(fmt::format("the output is {} x {}, but its gradient is {} x {}", output.rows,
                            output.columns, d_output.rows, d_output.columns));
  }
  const PrecisionScope scope(backend(), precision_of(pass));
  for (Index at = std::ssize(stages_) - 1; at >= 0; --at) {
    Stage& stage = stages_[at];
    if (!stage.needs_gradient && !pass.probing) continue;
    const Zone zone("backward", 0, stage.name);
    const ConstMatrix dy = at + 1 == std::ssize(stages_) ? d_output : stage.dy.view();
    Index column = 0;
    copies_.clear();
    for (const Source source : stage.sources) {
      const ConstMatrix x = values_of(source);
      const Matrix dx = gradient_of(source, stage, pass);
      if (stage.layer) {
        stage.layer->backward({batches_[source.input], pass, x, stage.y.view(), dy, dx,
                               part_of_state(d_state, stage.state)});
      } else if (dx.data != nullptr) {
        copies_.push_back({dy.column_range(column, x.columns), dx});
      }
      column += x.columns;
    }
    backend().copy_all(copies_);
  }
  if (pass.spares_features) return {};
  return stages_.empty() ? d_output : d_features_.view();
}

Precision Network::precision_of(Pass pass) const {
  if (pass.probing) return Precision::fp32;
  return pass.training ? for_gradients(precision()) : precision();
}

ConstMatrix Network::values_of(Source source) const {
  return source.stage < 0 ? batches_[source.input].features() : stages_[source.stage].y.view();
}

Matrix Network::gradient_of(Source source, const Stage& reader, Pass pass) {
  // A recurrent layer, whose gates are many, is the one that it saves much work.
  if (source.stage < 0 && pass.spares_features && reader.state.size() > 0) return {};
  const bool is_probed = pass.probing && source.stage >= 0;
  if (!needs_gradient(source) && !is_probed) return {};
  const ConstMatrix x = values_of(source);
  return (source.stage < 0 ? d_features_ : stages_[source.stage].dy).resize(x.rows, x.columns);
}

Index Network::positions() const {
  Index sum = 0;
  for (const Batch& batch : batches_) sum += batch.count(Rows::positions);
  return sum;
}

void Network::set_calibration(Calibration calibration) {
  if (calibration.voters() != calibration_.voters()) {
    throw Error(fmt::format("the network needs {} vote weights", calibration_.voters()));
  }
  calibration_ = std::move(calibration);
}

Schedule Network::schedule() const {
  const auto is_stepwise = [](const Stage& any) { return any.layer && any.layer->runs_stepwise(); };
  return std::ranges::any_of(stages_, is_stepwise) ? Schedule::stepwise : Schedule::fused;
}

}  // namespace gatework
