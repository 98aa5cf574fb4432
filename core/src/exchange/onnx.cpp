#include "gatework/core/onnx.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"

namespace gatework {
namespace {

using onnx::Integers;
using onnx::Name;
using onnx::Type;

std::string numbered(const char* name, Index input) {
  return input == 0 ? name : fmt::format("{}{}", name, input + 1);
}

// Declares one of the network's inputs, and gives its tokens as `x`.
Export declare_input(onnx::Graph& graph, Input input, Index number, Index pieces) {
  if (input.features > 0) throw Error("only a network that reads tokens can be written as ONNX");
  if (input.bag) {
    return {.graph = graph,
            .x = graph.input("bag_rows", Type::int64, {"texts", "entries"}),
            .bag_weights = graph.input("bag_weights", Type::float32, {"texts", "entries"})};
  }
  std::vector<onnx::Extent> shape = {"texts", numbered("steps", number)};
  if (pieces > 0) shape.emplace_back(pieces);
  const Name tokens = graph.input(onnx_tokens_name(number), Type::int64, shape);
  const Integers order = pieces > 0 ? Integers{1, 0, 2} : Integers{1, 0};
  return {.graph = graph,
          .x = graph.node("Transpose", {tokens}, {{"perm", order}}),
          .lengths = graph.input(numbered("lengths", number), Type::int32, {"texts"}),
          .has_pieces = pieces > 0};
}

// Returns the last layer's output.
Name add_layers(onnx::Graph& graph, const Network& network, Index pieces) {
  std::vector<Name> outputs;
  for (const LayerSummary& layer : network.summary()) {
    std::vector<Name> x;
    x.reserve(layer.sources.size());
    for (const Index source : layer.sources) x.push_back(outputs[source]);
    if (layer.layer == nullptr) {
      outputs.push_back(graph.node("Concat", x, {{"axis", Index{1}}}));
      continue;
    }
    const Input input = network.batch(layer.input).input();
    const Export at = x.empty() ? declare_input(graph, input, layer.input, pieces)
                                : Export{graph, x[0], numbered("lengths", layer.input)};
    outputs.push_back(layer.layer->to_onnx(at));
    if (outputs.back().empty()) throw Error(layer.name + " has no form in ONNX");
  }
  return outputs.back();
}

// [texts x 1]
Name has_evidence(onnx::Graph& graph, const OnnxFallback& fallback, Index pieces) {
  std::vector<Name> totals;
  for (Index input = 0; input < std::ssize(fallback.evidence); ++input) {
    std::vector<float> table = fallback.evidence[input];
    table.push_back(0);  // for -1
    Name of_token =
        graph.node("Gather", {graph.floats({std::ssize(table)}, table), onnx_tokens_name(input)});
    if (pieces > 0) of_token = graph.sum(of_token, 2);
    totals.push_back(graph.node("ReduceSum", {graph.node("Relu", {of_token}), graph.axis(1)}));
  }
  return graph.node("Less", {graph.scalar(0), graph.node("Sum", totals)});
}

}  // namespace

std::string to_onnx(const Network& network, Index pieces, const OnnxFallback& fallback) {
  const Index classes = class_count(network);
  const Index width = network.output().width;
  const Calibration& calibration = network.calibration();
  onnx::Graph graph;
  const Name votes = add_layers(graph, network, pieces);
  const Name weights =
      graph.floats({width, classes}, calibration.matrix(width / calibration.voters()));
  Name answers = graph.node("Softmax", {graph.node("MatMul", {votes, weights})});
  if (!fallback.probabilities.empty()) {
    answers = graph.node("Where", {has_evidence(graph, fallback, pieces), answers,
                                   graph.floats({classes}, fallback.probabilities)});
  }
  return graph.finish(answers, "probabilities", {"texts", classes});
}

std::string onnx_tokens_name(Index input) { return numbered("tokens", input); }

std::map<std::string, OnnxInput> to_onnx_inputs(const Network& network, Dataset examples,
                                                Index pieces) {
  std::map<std::string, OnnxInput> all;
  const Index texts = examples.size();
  for (Index input = 0; input < std::ssize(examples.inputs()); ++input) {
    const Examples& own = examples.inputs()[input];
    const bool is_bag = network.batch(input).input().bag;
    OnnxInput lengths = {{texts}};
    Index steps = 1;
    for (Index text = 0; text < texts; ++text) {
      steps = std::max(steps, lengths.integers.emplace_back(own.length(text)));
    }
    const Index each = own.lexicon == nullptr ? 1 : pieces;
    OnnxInput tokens = {{texts, steps}, std::vector<std::int64_t>(texts * steps * each, -1)};
    OnnxInput weights = {{texts, steps}, {}, std::vector<float>(is_bag ? texts * steps : 0)};
    if (own.lexicon != nullptr) tokens.shape.push_back(pieces);
    for (Index text = 0; text < texts; ++text) {
      for (Index step = 0, at = own.offsets[text]; step < own.length(text); ++step, ++at) {
        std::ranges::copy(own.pieces_at(at), &tokens.integers[(text * steps + step) * each]);
        if (is_bag) weights.floats[text * steps + step] = own.weights[at];
      }
    }
    all[is_bag ? "bag_rows" : onnx_tokens_name(input)] = std::move(tokens);
    all[is_bag ? "bag_weights" : numbered("lengths", input)] = is_bag ? weights : lengths;
  }
  return all;
}

}  // namespace gatework
