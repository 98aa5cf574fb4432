// An Lstm as ONNX's LSTM operator.
#include "gatework/core/layers/lstm.hpp"

namespace gatework {
namespace {

// [directions x 4H x depth] with the gates in ONNX's order, i, o, f, g, from one of ours. That has
// the directions side by side, or else one below the other.
std::vector<float> rearranged(const Parameter& parameter, Index directions, Index hidden) {
  const Tensor& tensor = parameter.values();
  const std::vector<float> ours = tensor.download();
  const bool side_by_side = tensor.columns() == directions * 4 * hidden;
  const Index depth = side_by_side ? tensor.rows() : hidden;
  std::vector<float> theirs;
  for (Index direction = 0; direction < directions; ++direction) {
    const float* part = &ours[direction * 4 * hidden * (side_by_side ? 1 : hidden)];
    for (const Index gate : {0, 3, 1, 2}) {
      for (Index at = 0; at < hidden * depth; ++at) {
        theirs.push_back(part[at % depth * tensor.columns() + gate * hidden + at / depth]);
      }
    }
  }
  return theirs;
}

}  // namespace

onnx::Name Lstm::to_onnx(const Export& at) const {
  using onnx::Integers;
  onnx::Graph& graph = at.graph;
  const Index directions = directions_;
  const Index hidden = hidden_;
  const auto weights = [&](const Parameter& parameter, Index depth) {
    return graph.floats({directions, 4 * hidden, depth}, rearranged(parameter, directions, hidden));
  };
  // ONNX has a second bias after each direction's first.
  std::vector<float> biases = rearranged(input_.bias, directions, hidden);
  for (Index direction = directions; direction > 0; --direction) {
    biases.insert(biases.begin() + direction * 4 * hidden, 4 * hidden, 0.0F);
  }
  const onnx::Name y = graph.node(
      "LSTM",
      {at.x, weights(input_.weights, input_.weights.values().rows()), weights(recurrent_, hidden),
       graph.floats({directions, 8 * hidden}, biases), at.lengths},
      {{"hidden_size", hidden}, {"direction", directions == 2 ? "bidirectional" : "forward"}},
      all_steps_ ? 0 : 1);
  const Integers order = all_steps_ ? Integers{0, 2, 1, 3} : Integers{1, 0, 2};
  const Integers shape =
      all_steps_ ? Integers{0, 0, directions * hidden} : Integers{0, directions * hidden};
  return graph.node("Reshape", {graph.node("Transpose", {y}, {{"perm", order}}),
                                graph.integers({std::ssize(shape)}, shape)});
}

}  // namespace gatework
