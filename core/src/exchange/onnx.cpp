// Within the graph, a value for each position is [steps x texts x width], as the LSTM operator has
// it.
#include "gatework/core/onnx.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/layers/activations.hpp"
#include "gatework/core/layers/dense.hpp"
#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/layers/pooling.hpp"
#include "gatework/core/onnx_graph.hpp"

namespace gatework {
namespace {

using onnx::Integers;
using onnx::Name;
using onnx::Type;

std::string numbered(const char* name, Index input) {
  return input == 0 ? name : fmt::format("{}{}", name, input + 1);
}

class Translator {
 public:
  Translator(Network& network, Index pieces) : network_(network), pieces_(pieces) {}

  std::string run(const OnnxFallback& fallback) {
    const std::vector<LayerSummary> layers = network_.summary();
    std::vector<Name> outputs;
    for (const LayerSummary& layer : layers) {
      std::vector<Name> x;
      x.reserve(layer.sources.size());
      for (const Index source : layer.sources) x.push_back(outputs[source]);
      outputs.push_back(x.empty() ? embedding(layer)
                                  : translate(layer, network_.layer(std::ssize(outputs)), x));
    }
    const Index classes = class_count(network_);
    Name answers = graph_.node("Softmax", {weigh_votes(outputs.back(), classes)});
    if (!fallback.probabilities.empty()) {
      answers = graph_.node("Where", {has_evidence(fallback.evidence), answers,
                                      graph_.floats({classes}, fallback.probabilities)});
    }
    return graph_.finish(answers, "probabilities", {"texts", classes});
  }

 private:
  template <class Kind>
  static bool is(const Layer* layer) {
    return dynamic_cast<const Kind*>(layer) != nullptr;
  }

  Name translate(const LayerSummary& summary, const Layer* layer, const std::vector<Name>& x) {
    if (layer == nullptr) return graph_.node("Concat", x, {{"axis", Index{1}}});
    if (is<Dropout>(layer) || is<Spread>(layer)) return x[0];
    if (is<Relu>(layer)) return graph_.node("Relu", x);
    if (is<Sigmoid>(layer)) return graph_.node("Sigmoid", x);
    if (is<Tanh>(layer)) return graph_.node("Tanh", x);
    if (is<Mean>(layer) || is<Maximum>(layer)) return pool(x[0], summary.input, is<Mean>(layer));
    if (is<Lstm>(layer)) return lstm(x[0], summary, static_cast<const Lstm*>(layer)->settings());
    if (!is<Dense>(layer)) throw Error(summary.name + " has no form in ONNX");
    const Name product = graph_.node("MatMul", {x[0], constant(summary.name + ".weights")});
    return graph_.node("Add", {product, constant(summary.name + ".bias")});
  }

  Name constant(const std::string& parameter, Index extra_rows = 0) {
    const Tensor& tensor = network_.parameters()[parameter].values();
    std::vector<float> values = tensor.download();
    values.resize(values.size() + extra_rows * tensor.columns());
    return graph_.floats({tensor.rows() + extra_rows, tensor.columns()}, values);
  }

  Name axis(Index number) { return graph_.integers({1}, {number}); }
  Name sum(const Name& x, Index along) {
    return graph_.node("ReduceSum", {x, axis(along)}, {{"keepdims", Index{0}}});
  }

  // The table gets a last row of zeros, which is the one that -1 picks.
  Name embedding(const LayerSummary& layer) {
    const Input input = network_.batch(layer.input).input();
    if (input.features > 0) throw Error("only a network that reads tokens can be written as ONNX");
    const Name table = constant(layer.name + ".table", 1);
    if (input.bag) {
      const Name rows = graph_.input("bag_rows", Type::int64, {"texts", "entries"});
      const Name weights = graph_.input("bag_weights", Type::float32, {"texts", "entries"});
      return sum(graph_.node("Mul", {graph_.node("Gather", {table, rows}),
                                     graph_.node("Unsqueeze", {weights, axis(2)})}),
                 1);
    }
    std::vector<onnx::Extent> shape = {"texts", numbered("steps", layer.input)};
    if (pieces_ > 0) shape.emplace_back(pieces_);
    const Name tokens = graph_.input(onnx_tokens_name(layer.input), Type::int64, shape);
    graph_.input(numbered("lengths", layer.input), Type::int32, {"texts"});
    const Integers order = pieces_ > 0 ? Integers{1, 0, 2} : Integers{1, 0};
    const Name x =
        graph_.node("Gather", {table, graph_.node("Transpose", {tokens}, {{"perm", order}})});
    return pieces_ > 0 ? sum(x, 2) : x;
  }

  Name pool(const Name& x, Index input, bool is_mean) {
    const Name as_integers = graph_.node("Cast", {numbered("lengths", input)},
                                         {{"to", static_cast<Index>(Type::int64)}});
    const Name lengths = graph_.node("Unsqueeze", {as_integers, axis(1)});
    const Name zero = graph_.integers({}, {0});
    const Name one = graph_.integers({}, {1});
    const Name steps = graph_.node("Gather", {graph_.node("Shape", {x}), zero});
    const Name times = graph_.node(
        "Unsqueeze", {graph_.node("Range", {zero, steps, one}), graph_.integers({2}, {1, 2})});
    const Name is_text = graph_.node("Less", {times, lengths});
    const Name masked = graph_.node("Where", {is_text, x, graph_.scalar(is_mean ? 0 : -3e38F)});
    if (is_mean) {
      const Name count = graph_.node("Cast", {graph_.node("Max", {lengths, one})},
                                     {{"to", static_cast<Index>(Type::float32)}});
      return graph_.node("Div", {sum(masked, 0), count});
    }
    const Name largest =
        graph_.node("ReduceMax", {masked}, {{"axes", Integers{0}}, {"keepdims", Index{0}}});
    return graph_.node("Where", {graph_.node("Less", {zero, lengths}), largest, graph_.scalar(0)});
  }

  // [directions x 4H x depth] with the gates in ONNX's order, i, o, f, g, from one of ours. That
  // has the directions side by side, or else one below the other.
  std::vector<float> rearranged(const std::string& parameter, Index directions, Index hidden) {
    const Tensor& tensor = network_.parameters()[parameter].values();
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

  Name lstm(const Name& x, const LayerSummary& layer, Lstm::Settings settings) {
    const Index directions = settings.bidirectional ? 2 : 1;
    const Index hidden = settings.hidden;
    const auto weights = [&](const char* name) {
      const std::vector<float> values = rearranged(layer.name + name, directions, hidden);
      return graph_.floats({directions, 4 * hidden, std::ssize(values) / (directions * 4 * hidden)},
                           values);
    };
    // ONNX has a second bias after each direction's first.
    std::vector<float> biases = rearranged(layer.name + ".bias", directions, hidden);
    for (Index direction = directions; direction > 0; --direction) {
      biases.insert(biases.begin() + direction * 4 * hidden, 4 * hidden, 0.0F);
    }
    const Name y = graph_.node(
        "LSTM",
        {x, weights(".input_weights"), weights(".recurrent_weights"),
         graph_.floats({directions, 8 * hidden}, biases), numbered("lengths", layer.input)},
        {{"hidden_size", hidden},
         {"direction", settings.bidirectional ? "bidirectional" : "forward"}},
        settings.all_steps ? 0 : 1);
    const Integers order = settings.all_steps ? Integers{0, 2, 1, 3} : Integers{1, 0, 2};
    const Integers shape =
        settings.all_steps ? Integers{0, 0, directions * hidden} : Integers{0, directions * hidden};
    return graph_.node("Reshape", {graph_.node("Transpose", {y}, {{"perm", order}}),
                                   graph_.integers({std::ssize(shape)}, shape)});
  }

  Name weigh_votes(const Name& logits, Index classes) {
    const Index width = network_.output().width;
    const Calibration& calibration = network_.calibration();
    const std::vector<float> matrix = calibration.matrix(width / calibration.voters());
    return graph_.node("MatMul", {logits, graph_.floats({width, classes}, matrix)});
  }

  // [texts x 1]
  Name has_evidence(const std::vector<std::vector<float>>& evidence) {
    std::vector<Name> totals;
    for (Index input = 0; input < std::ssize(evidence); ++input) {
      std::vector<float> table = evidence[input];
      table.push_back(0);  // for -1
      Name of_token = graph_.node(
          "Gather", {graph_.floats({std::ssize(table)}, table), onnx_tokens_name(input)});
      if (pieces_ > 0) of_token = sum(of_token, 2);
      totals.push_back(graph_.node("ReduceSum", {graph_.node("Relu", {of_token}), axis(1)}));
    }
    return graph_.node("Less", {graph_.scalar(0), graph_.node("Sum", totals)});
  }

  Network& network_;
  Index pieces_;
  onnx::Graph graph_;
};

}  // namespace

std::string to_onnx(Network& network, Index pieces, const OnnxFallback& fallback) {
  return Translator(network, pieces).run(fallback);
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
