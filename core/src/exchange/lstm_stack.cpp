// PyTorch has the same order of gates, but a transposed matrix for each direction.
#include "gatework/core/lstm_stack.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gatework/core/layers/lstm.hpp"

namespace gatework {
namespace {

// One of PyTorch's arrays, and the part of a parameter that is its transpose.
struct Link {
  std::string name;
  Parameter& parameter;
  Range rows;
  Range columns;

  [[nodiscard]] bool is_bias() const { return name.starts_with("bias"); }
  [[nodiscard]] std::vector<Index> shape() const {
    return is_bias() ? std::vector{columns.size()} : std::vector{columns.size(), rows.size()};
  }
  // Calls use(its place in the parameter, its place in the array) for each element.
  template <class Use>
  void for_each(Use use) const {
    for (Index row = 0; row < rows.size(); ++row) {
      for (Index column = 0; column < columns.size(); ++column) {
        use((rows.begin + row) * parameter.values().columns() + columns.begin + column,
            column * rows.size() + row);
      }
    }
  }
};

std::vector<Link> links_of(const Network& network) {
  std::vector<Link> links;
  Lstm::Settings first;
  Index count = 0;
  bool is_next = false;  // whether at most dropout has come since an LSTM
  for (const LayerSummary& layer : network.summary()) {
    const auto* lstm = layer.as<Lstm>();
    if (lstm == nullptr) {
      is_next = is_next && layer.as<Dropout>() != nullptr;
      continue;
    }
    if (count == 0) first = lstm->settings();
    const Index hidden = first.hidden;
    const Index inputs = lstm->input().weights.values().rows();
    if (lstm->settings().hidden != hidden ||
        lstm->settings().bidirectional != first.bidirectional ||
        (count > 0 && (!is_next || layer.input > 0))) {
      throw Error(
          "one nn.LSTM cannot hold these LSTM layers: they must be of one size, with at most "
          "dropout between them");
    }
    for (Index direction = 0; direction < (first.bidirectional ? 2 : 1); ++direction) {
      const std::string ending = fmt::format("_l{}{}", count, direction == 1 ? "_reverse" : "");
      const Range gates = {direction * 4 * hidden, (direction + 1) * 4 * hidden};
      const Range units = {direction * hidden, (direction + 1) * hidden};
      links.push_back({"weight_ih" + ending, lstm->input().weights, {0, inputs}, gates});
      links.push_back({"weight_hh" + ending, lstm->recurrent_weights(), units, {0, 4 * hidden}});
      links.push_back({"bias_ih" + ending, lstm->input().bias, {0, 1}, gates});
      links.push_back({"bias_hh" + ending, lstm->input().bias, {0, 1}, gates});
    }
    ++count;
    is_next = true;
  }
  if (links.empty()) throw Error("there is no LSTM layer in this network");
  return links;
}

// Those of an nn.LSTM(bias=False) are zero, and stay so.
bool is_real_bias(const Link& link) {
  const auto is_zero = [](float value) { return value == 0; };
  return link.is_bias() && (link.parameter.settings().trainable ||
                            !std::ranges::all_of(link.parameter.values().download(), is_zero));
}

StateDict export_state(const Network& network, bool gradients) {
  const std::vector<Link> links = links_of(network);
  const bool has_biases = std::ranges::any_of(links, is_real_bias);
  StateDict state;
  for (const Link& link : links) {
    if (link.is_bias() && !has_biases) continue;
    Array& array = state[link.name] = {link.shape(),
                                       std::vector<float>(link.rows.size() * link.columns.size())};
    if (!gradients && link.name.starts_with("bias_hh")) continue;
    const std::vector<float> values =
        (gradients ? link.parameter.gradient() : link.parameter.values()).download();
    link.for_each([&](Index from, Index to) { array.values[to] = values[from]; });
  }
  return state;
}

}  // namespace

std::unique_ptr<Network> build_lstm_stack(Backend& backend, const StackShape& shape) {
  if (shape.inputs < 1 || shape.hidden < 1 || shape.layers < 1) {
    throw Error("an LSTM needs at least one input, one hidden unit and one layer");
  }
  auto network = std::make_unique<Network>(backend, Input{.features = shape.inputs});
  for (int layer = 0; layer < shape.layers; ++layer) {
    network->add<Lstm>({shape.hidden, shape.bidirectional, true});
  }
  return network;
}

StateDict export_lstms(const Network& network) { return export_state(network, false); }

StateDict export_lstm_gradients(Network& network) { return export_state(network, true); }

void import_lstms(const StateDict& state, Network& network) {
  std::map<Parameter*, std::vector<float>> sums;
  StateDict left = plain_weights(state);
  shape_of(left);  // names any other kind of layer
  const std::vector<Link> links = links_of(network);
  const bool has_biases = std::ranges::any_of(
      links, [&](const Link& link) { return link.is_bias() && left.contains(link.name); });
  for (const Link& link : links) {
    std::vector<float>& values = sums[&link.parameter];
    values.resize(link.parameter.size());
    const auto found = left.extract(link.name);
    if (found.empty() && link.is_bias()) continue;
    if (found.empty() || found.mapped().shape != link.shape() ||
        std::ssize(found.mapped().values) != link.rows.size() * link.columns.size()) {
      throw Error(
          fmt::format("the LSTM needs a {} of {}", link.name, fmt::join(link.shape(), " x ")));
    }
    link.for_each([&](Index to, Index from) { values[to] += found.mapped().values[from]; });
  }
  if (!left.empty()) throw Error(fmt::format("the LSTM has no place for {}", left.begin()->first));
  for (const auto& [parameter, values] : sums) parameter->change().upload(values);
  for (const Link& link : links) {
    if (!link.is_bias() || link.parameter.settings().trainable == has_biases) continue;
    link.parameter.set_trainable(has_biases);
    network.backend().zero(link.parameter.gradient().view());
  }
}

}  // namespace gatework
