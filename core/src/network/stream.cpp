#include "gatework/core/stream.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace gatework {
namespace {

std::shared_ptr<StreamPlan> plan_stream(const Network& network,
                                        const std::string& instruction_set) {
  network.parameters().require_values();
  if (!network.reads_one_sequence() || network.output().width == 0) {
    throw Error("a stream needs a network with one input, which is a sequence");
  }
  auto plan = std::make_shared<StreamPlan>(network.precision(), instruction_set);
  plan->input = plan->output = plan->add_scratch(network.batch().input().features);
  for (const LayerSummary& layer : network.summary()) {
    if (layer.layer == nullptr) continue;  // a join of one branch
    const std::optional<Range> y = layer.layer->to_stream(*plan, plan->output);
    if (!y) {
      throw Error(
          fmt::format("{} cannot run a step at a time{}", layer.name,
                      layer.layer->reads_ahead() ? ", since it reads later steps too" : ""));
    }
    plan->output = *y;
  }
  return plan;
}

}  // namespace

Stream::Stream(const Network& network, const std::string& instruction_set)
    : plan_(plan_stream(network, instruction_set)),
      memory_(divide_up(plan_->places.size(), stream_line)) {}

std::span<const float> Stream::step(std::span<const float> features) {
  if (plan_->table.data != nullptr) throw Error("this stream reads tokens, not numbers");
  if (std::ssize(features) != plan_->input.size()) {
    throw Error(fmt::format("a step of this stream has {} features, not {}", plan_->input.size(),
                            features.size()));
  }
  std::ranges::copy(features, at(plan_->input).begin());
  return run();
}

std::span<const float> Stream::step_by_pieces(std::span<const std::int32_t> pieces) {
  const ConstMatrix table = plan_->table;
  if (table.data == nullptr) throw Error("this stream reads numbers, not tokens");
  for (const std::int32_t piece : pieces) {
    if (piece >= 0 && piece < table.rows) continue;
    throw Error(fmt::format("the token {} is outside the vocabulary of {}", piece, table.rows));
  }
  const std::span<float> sum = at(plan_->input);
  std::ranges::fill(sum, 0.0F);
  for (const std::int32_t piece : pieces) {
    std::transform(sum.begin(), sum.end(), table.row(piece), sum.begin(), std::plus());
  }
  return run();
}

void Stream::reset() { std::ranges::fill(state(), 0.0F); }

std::span<const float> Stream::run() {
  in_reverse_ = !in_reverse_;
  plan_->kernels.step(plan_->stages.data(), std::ssize(plan_->stages), state().data(), in_reverse_);
  return at(plan_->output);
}

}  // namespace gatework
