// Layers that reduce each sequence to one vector: Mean and Maximum. An empty one gives zeros.
#pragma once

#include "gatework/core/layer_spec.hpp"

namespace gatework {

template <Summary Function>
class Pool final : public Layer {
 public:
  static constexpr std::string_view kind = Function == Summary::mean ? "mean" : "maximum";
  struct Settings {};

  Pool(const Site& site, Settings /*settings*/)
      : backend_(site.backend()), width_(site.sequence_input().width) {}

  [[nodiscard]] Shape output() const override { return {Rows::sequences, width_}; }
  void forward(const Forward& at) override {
    backend_.pool({Function, at.batch.sequences().offsets, at.x}, at.y);
  }
  void backward(const Backward& at) override {
    backend_.pool_back({Function, at.batch.sequences().offsets, at.x}, at.y, at.dy, at.dx);
  }

  // The steps past a text's length are masked.
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override {
    using onnx::Name;
    onnx::Graph& graph = at.graph;
    const Name lengths =
        graph.node("Unsqueeze", {graph.cast(at.lengths, onnx::Type::int64), graph.axis(1)});
    const Name zero = graph.integers({}, {0});
    const Name one = graph.integers({}, {1});
    const Name steps = graph.node("Gather", {graph.node("Shape", {at.x}), zero});
    const Name times = graph.node(
        "Unsqueeze", {graph.node("Range", {zero, steps, one}), graph.integers({2}, {1, 2})});
    const Name is_text = graph.node("Less", {times, lengths});
    constexpr bool is_mean = Function == Summary::mean;
    const Name masked = graph.node("Where", {is_text, at.x, graph.scalar(is_mean ? 0 : -3e38F)});
    if (is_mean) {
      const Name count = graph.cast(graph.node("Max", {lengths, one}), onnx::Type::float32);
      return graph.node("Div", {graph.sum(masked, 0), count});
    }
    const Name largest =
        graph.node("ReduceMax", {masked}, {{"axes", onnx::Integers{0}}, {"keepdims", Index{0}}});
    return graph.node("Where", {graph.node("Less", {zero, lengths}), largest, graph.scalar(0)});
  }

  [[nodiscard]] std::optional<Range> to_stream(StreamPlan& plan, Range x) const override {
    return plan.add_stage({.operation = StreamStage::Operation::pooling,
                           .input = {x},
                           .y = plan.add_state(width_),
                           .carried = plan.add_state(1).begin,
                           .summary = Function});
  }

 private:
  Backend& backend_;
  Index width_;
};

using Mean = Pool<Summary::mean>;
using Maximum = Pool<Summary::maximum>;

inline const LayerRegistration mean_registration(LayerSpec::of<Mean>());
inline const LayerRegistration maximum_registration(LayerSpec::of<Maximum>());

}  // namespace gatework
