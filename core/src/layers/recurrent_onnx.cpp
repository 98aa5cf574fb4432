// A recurrent layer as ONNX's operator LSTM, GRU or RNN.
#include "gatework/core/layers/recurrent.hpp"

namespace gatework {
namespace {

// Our gates in ONNX's order, which is i, o, f, g for an LSTM and z, r, n for a GRU.
onnx::Integers onnx_order(Cell cell) {
  if (cell == Cell::lstm) return {0, 3, 1, 2};
  return cell == Cell::gru ? onnx::Integers{1, 0, 2} : onnx::Integers{0};
}

// [directions x G*H x depth] in that order, from one of ours. That has the directions side by side,
// or else one below the other.
std::vector<float> rearranged(const Recurrent& layer, const Parameter& parameter) {
  const Index hidden = layer.settings().hidden;
  const Index columns = layer.recurrent_weights().values().columns();  // of one direction
  const Tensor& tensor = parameter.values();
  const std::vector<float> ours = tensor.download();
  const bool is_stacked = &parameter == &layer.recurrent_weights();
  const Index depth = is_stacked ? hidden : tensor.rows();
  std::vector<float> theirs;
  for (Index direction = 0; direction < layer.output().width / hidden; ++direction) {
    const float* part = &ours[direction * columns * (is_stacked ? hidden : 1)];
    for (const Index gate : onnx_order(layer.cell())) {
      for (Index at = 0; at < hidden * depth; ++at) {
        theirs.push_back(part[at % depth * tensor.columns() + gate * hidden + at / depth]);
      }
    }
  }
  return theirs;
}

// ONNX has a second bias, for h U, after each direction's first.
std::vector<float> both_biases(const Recurrent& layer) {
  const Index hidden = layer.settings().hidden;
  const Index columns = layer.recurrent_weights().values().columns();
  const std::vector<float> first = rearranged(layer, layer.input().bias);
  const std::vector<float> reset = layer.reset_bias() == nullptr
                                       ? std::vector<float>()
                                       : layer.reset_bias()->values().download();
  std::vector<float> both;
  for (Index direction = 0; direction < layer.output().width / hidden; ++direction) {
    both.append_range(std::span(first).subspan(direction * columns, columns));
    both.resize(both.size() + columns);
    if (!reset.empty()) std::copy_n(&reset[direction * hidden], hidden, both.end() - hidden);
  }
  return both;
}

}  // namespace

onnx::Name Recurrent::to_onnx(const Export& at) const {
  using onnx::Integers;
  using onnx::Name;
  onnx::Graph& graph = at.graph;
  const Index directions = directions_;
  const Index hidden = hidden_;
  const Index columns = recurrent_.values().columns();
  const Index width = output().width;
  const auto weights = [&](const Parameter& parameter, Index depth) {
    return graph.floats({directions, columns, depth}, rearranged(*this, parameter));
  };
  std::vector<Name> inputs = {
      at.x, weights(input_.weights, input_.weights.values().rows()), weights(recurrent_, hidden),
      graph.floats({directions, 2 * columns}, both_biases(*this)), at.lengths};
  // The operator has h and c as [directions x texts x hidden] each.
  const Index parts = at.state.empty() ? 0 : state_width() / width;
  for (Index part = 0; part < parts; ++part) {
    const Name own = graph.columns(at.state, {part * width, (part + 1) * width});
    inputs.push_back(graph.transposed(graph.reshaped(own, {0, directions, hidden}), {1, 0, 2}));
  }
  onnx::Attributes attributes = {{"hidden_size", hidden},
                                 {"direction", directions == 2 ? "bidirectional" : "forward"}};
  if (cell_ == Cell::gru) attributes["linear_before_reset"] = Index{1};
  // Its outputs are h at every step, the last h and the last c.
  const Range wanted = {all_steps_ ? 0 : 1, 1 + std::max<Index>(parts, all_steps_ ? 0 : 1)};
  const std::vector<Name> outputs = graph.outputs_of(title_of(cell_), inputs, attributes, wanted);

  std::vector<Name> last;
  for (Index part = 1; part < wanted.end; ++part) {
    last.push_back(graph.reshaped(graph.transposed(outputs[part], {1, 0, 2}), {0, width}));
  }
  if (parts >
      0) {  // For an empty sequence the operator gives zeros, and not the state that it got.
    const Name lengths = graph.node("Unsqueeze", {at.lengths, graph.axis(1)});
    const Name moved = graph.node("Concat", last, {{"axis", Index{1}}});
    *at.next_state =
        graph.node("Where", {graph.cast(lengths, onnx::Type::boolean), moved, at.state});
    last[0] = graph.columns(*at.next_state, {0, width});
  }
  if (!all_steps_) return last[0];
  return graph.reshaped(graph.transposed(outputs[0], {0, 2, 1, 3}), {0, 0, width});
}

}  // namespace gatework
