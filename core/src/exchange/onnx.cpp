#include "gatework/core/onnx.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/replacement_file.hpp"

namespace gatework {
namespace {

using onnx::Integers;
using onnx::Name;
using onnx::Type;

std::string numbered(const char* name, Index input) {
  return input == 0 ? name : fmt::format("{}{}", name, input + 1);
}

// Declares one of the network's inputs, and gives its tokens or its features as `x`.
Export declare_input(onnx::Graph& graph, Input input, Index number, Index pieces) {
  if (input.features > 0) {
    const Name x = graph.input(numbered("x", number), Type::float32,
                               {"batch", numbered("steps", number), input.features});
    return {.graph = graph,
            .x = graph.transposed(x, {1, 0, 2}),
            .lengths = graph.input(numbered("lengths", number), Type::int32, {"batch"})};
  }
  if (input.bag) {
    return {.graph = graph,
            .x = graph.input("bag_rows", Type::int64, {"batch", "entries"}),
            .bag_weights = graph.input("bag_weights", Type::float32, {"batch", "entries"})};
  }
  std::vector<onnx::Extent> shape = {"batch", numbered("steps", number)};
  if (pieces > 0) shape.emplace_back(pieces);
  const Name tokens = graph.input(onnx_tokens_name(number), Type::int64, shape);
  const Integers order = pieces > 0 ? Integers{1, 0, 2} : Integers{1, 0};
  return {.graph = graph,
          .x = graph.transposed(tokens, order),
          .lengths = graph.input(numbered("lengths", number), Type::int32, {"batch"}),
          .has_pieces = pieces > 0};
}

// Returns the last layer's output. Given `next_states`, layers take their parts of the input
// `state`.
Name add_layers(onnx::Graph& graph, const Network& network, Index pieces,
                std::vector<Name>* next_states = nullptr) {
  Range state;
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
    Export at = x.empty() ? declare_input(graph, input, layer.input, pieces)
                          : Export{graph, x[0], numbered("lengths", layer.input)};
    state = {state.end, state.end + layer.layer->state_width()};
    if (next_states != nullptr && state.size() > 0) {
      at.state = graph.columns("state", state);
      at.next_state = &next_states->emplace_back();
    }
    outputs.push_back(layer.layer->to_onnx(at));
    if (outputs.back().empty()) throw Error(layer.name + " has no form in ONNX");
  }
  return outputs.back();
}

// Not if a layer reads later steps, or sums up a sequence without a state, as a mean does.
bool can_run_in_pieces(const Network& network) {
  Rows rows = Rows::positions;
  for (const LayerSummary& layer : network.summary()) {
    if (layer.layer == nullptr) continue;
    const bool sums_up = rows != Rows::sequences && layer.output.rows == Rows::sequences;
    if (layer.layer->reads_ahead() || (sums_up && layer.layer->state_width() == 0)) return false;
    rows = layer.output.rows;
  }
  return true;
}

Name add_probabilities(onnx::Graph& graph, const Network& network, const Name& votes) {
  const Index width = network.output().width;
  const Index columns = width / network.calibration().voters();
  const Name weights =
      graph.floats({width, classes_of(columns)}, network.calibration().matrix(columns));
  return graph.node("Softmax", {graph.node("MatMul", {votes, weights})});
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
  onnx::Graph graph;
  Name answers = add_probabilities(graph, network, add_layers(graph, network, pieces));
  if (!fallback.probabilities.empty()) {
    answers = graph.node("Where", {has_evidence(graph, fallback, pieces), answers,
                                   graph.floats({classes}, fallback.probabilities)});
  }
  graph.output(answers, "probabilities", {"batch", classes});
  return graph.finish();
}

std::string to_onnx_with_state(const Network& network, bool as_probabilities) {
  if (!network.reads_one_sequence() || network.summary().empty()) {
    throw Error("an export with a state needs layers on one input, which is a sequence");
  }
  onnx::Graph graph;
  const std::vector<onnx::Extent> state_shape = {"batch", network.state_width()};
  const bool has_state = network.state_width() > 0 && can_run_in_pieces(network);
  if (has_state) graph.input("state", Type::float32, state_shape);
  std::vector<Name> next_states;
  Name y = add_layers(graph, network, 0, has_state ? &next_states : nullptr);
  Index width = network.output().width;
  if (as_probabilities) {
    y = add_probabilities(graph, network, y);
    width = classes_of(width);
  }
  if (network.output().rows == Rows::sequences) {
    graph.output(y, "y", {"batch", width});
  } else {
    graph.output(graph.transposed(y, {1, 0, 2}), "y", {"batch", "steps", width});
  }
  if (has_state) {
    graph.output(graph.node("Concat", next_states, {{"axis", Index{1}}}), "next_state",
                 state_shape);
  }
  return graph.finish();
}

void write_onnx(const std::string& model, const std::string& path) {
  check_replaceable(path, "\x08\x08\x12\x08gatework", "an export");
  replace_file(path, model);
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
