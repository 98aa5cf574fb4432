#include "gatework/core/layers/pooling.hpp"

namespace gatework {

// The steps past a text's length are masked. An empty text gives zeros.
onnx::Name pool_in_onnx(Summary summary, const Export& at) {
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
  const bool is_mean = summary == Summary::mean;
  const Name masked = graph.node("Where", {is_text, at.x, graph.scalar(is_mean ? 0 : -3e38F)});
  if (is_mean) {
    const Name count = graph.cast(graph.node("Max", {lengths, one}), onnx::Type::float32);
    return graph.node("Div", {graph.sum(masked, 0), count});
  }
  const Name largest =
      graph.node("ReduceMax", {masked}, {{"axes", onnx::Integers{0}}, {"keepdims", Index{0}}});
  return graph.node("Where", {graph.node("Less", {zero, lengths}), largest, graph.scalar(0)});
}

}  // namespace gatework
