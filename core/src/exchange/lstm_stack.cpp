// PyTorch has the same order of gates, but a transposed matrix for each direction.
#include "gatework/core/lstm_stack.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gatework/core/layers/recurrent.hpp"

namespace gatework {
namespace {

// Some rows of one of PyTorch's arrays, and the part of a parameter that is their transpose.
struct Link {
  std::string name;
  Index array_rows;
  Parameter& parameter;
  Range rows;
  Range columns;
  Index first_array_row = 0;
  bool is_second_bias = false;  // it shares its part of the parameter with a first one

  [[nodiscard]] bool is_bias() const { return name.starts_with("bias"); }
  [[nodiscard]] Index array_size() const { return array_rows * rows.size(); }
  [[nodiscard]] std::vector<Index> shape() const {
    return is_bias() ? std::vector{array_rows} : std::vector{array_rows, rows.size()};
  }
  // Calls use(its place in the parameter, its place in the array) for each element.
  template <class Use>
  void for_each(Use use) const {
    for (Index row = 0; row < rows.size(); ++row) {
      for (Index column = 0; column < columns.size(); ++column) {
        use((rows.begin + row) * parameter.values().columns() + columns.begin + column,
            (first_array_row + column) * rows.size() + row);
      }
    }
  }
};

void add_links(const Recurrent& layer, Index number, std::vector<Link>& links) {
  const Index hidden = layer.settings().hidden;
  const Index columns = layer.recurrent_weights().values().columns();
  const Affine& input = layer.input();
  const Index shared = columns - (layer.reset_bias() == nullptr ? 0 : hidden);
  for (Index direction = 0; direction < layer.output().width / hidden; ++direction) {
    const std::string ending = fmt::format("_l{}{}", number, direction == 1 ? "_reverse" : "");
    const Range inputs = {0, input.weights.values().rows()};
    const Range gates = {direction * columns, (direction + 1) * columns};
    const Range units = {direction * hidden, (direction + 1) * hidden};
    links.push_back({"weight_ih" + ending, columns, input.weights, inputs, gates});
    links.push_back(
        {"weight_hh" + ending, columns, layer.recurrent_weights(), units, {0, columns}});
    links.push_back({"bias_ih" + ending, columns, input.bias, {0, 1}, gates});
    links.push_back({"bias_hh" + ending,
                     columns,
                     input.bias,
                     {0, 1},
                     {gates.begin, gates.begin + shared},
                     0,
                     true});
    if (layer.reset_bias() == nullptr) continue;
    links.push_back({"bias_hh" + ending, columns, *layer.reset_bias(), {0, 1}, units, shared});
  }
}

struct Links {
  Cell cell;
  std::vector<Link> all;
};

Links links_of(const Network& network) {
  std::vector<Link> links;
  const Recurrent* first = nullptr;
  Index count = 0;
  bool is_next = false;  // whether at most dropout has come since a recurrent layer
  for (const LayerSummary& layer : network.summary()) {
    const auto* recurrent = layer.as<Recurrent>();
    if (recurrent == nullptr) {
      is_next = is_next && layer.as<Dropout>() != nullptr;
      continue;
    }
    if (first == nullptr) first = recurrent;
    if (recurrent->cell() != first->cell() ||
        recurrent->settings().hidden != first->settings().hidden ||
        recurrent->settings().bidirectional != first->settings().bidirectional ||
        (count > 0 && (!is_next || layer.input > 0))) {
      throw Error(fmt::format(
          "one nn.{} cannot hold these layers: they must be of one kind and size, with at most "
          "dropout between them",
          title_of(first->cell())));
    }
    add_links(*recurrent, count++, links);
    is_next = true;
  }
  if (first == nullptr) throw Error("there is no LSTM, GRU or RNN layer in this network");
  return {first->cell(), std::move(links)};
}

// Those of an nn.LSTM(bias=False) are zero, and stay so.
bool is_real_bias(const Link& link) {
  const auto is_zero = [](float value) { return value == 0; };
  return link.is_bias() && (link.parameter.settings().trainable ||
                            !std::ranges::all_of(link.parameter.values().download(), is_zero));
}

StateDict export_state(const Network& network, bool gradients) {
  const std::vector<Link> links = links_of(network).all;
  const bool has_biases = std::ranges::any_of(links, is_real_bias);
  StateDict state;
  for (const Link& link : links) {
    if (link.is_bias() && !has_biases) continue;
    Array& array = state[link.name];
    array.shape = link.shape();
    array.values.resize(link.array_size());
    if (!gradients && link.is_second_bias) continue;
    const std::vector<float> values =
        (gradients ? link.parameter.gradient() : link.parameter.values()).download();
    link.for_each([&](Index from, Index to) { array.values[to] = values[from]; });
  }
  return state;
}

}  // namespace

std::unique_ptr<Network> build_lstm_stack(Backend& backend, const StackShape& shape) {
  if (shape.inputs < 1 || shape.hidden < 1 || shape.layers < 1) {
    throw Error(fmt::format("the {} needs at least one input, one hidden unit and one layer",
                            title_of(shape.cell)));
  }
  auto network = std::make_unique<Network>(backend, Input{.features = shape.inputs});
  for (int layer = 0; layer < shape.layers; ++layer) {
    network->add(recurrent_layer(shape.cell, {shape.hidden, shape.bidirectional, true}));
  }
  return network;
}

StateDict export_lstms(const Network& network) { return export_state(network, false); }

StateDict export_lstm_gradients(Network& network) { return export_state(network, true); }

void import_lstms(const StateDict& state, Network& network) {
  std::map<Parameter*, std::vector<float>> sums;
  const StateDict given = plain_weights(state);
  const auto [cell, links] = links_of(network);
  const std::string title = title_of(cell);
  if (const Cell other = shape_of(given).cell; other != cell) {
    throw Error(
        fmt::format("these weights are an nn.{}'s, and not an nn.{}'s", title_of(other), title));
  }
  const bool has_biases = std::ranges::any_of(
      links, [&](const Link& link) { return link.is_bias() && given.contains(link.name); });
  for (const Link& link : links) {
    std::vector<float>& values = sums[&link.parameter];
    values.resize(link.parameter.size());
    const auto found = given.find(link.name);
    if (found == given.end() && link.is_bias()) continue;
    if (found == given.end() || found->second.shape != link.shape() ||
        std::ssize(found->second.values) != link.array_size()) {
      throw Error(
          fmt::format("the {} needs a {} of {}", title, link.name, fmt::join(link.shape(), " x ")));
    }
    link.for_each([&](Index to, Index from) { values[to] += found->second.values[from]; });
  }
  for (const auto& [name, array] : given) {
    if (std::ranges::contains(links, name, &Link::name)) continue;
    throw Error(fmt::format("the {} has no place for {}", title, name));
  }
  for (const auto& [parameter, values] : sums) parameter->change().upload(values);
  for (const Link& link : links) {
    if (!link.is_bias() || link.parameter.settings().trainable == has_biases) continue;
    link.parameter.set_trainable(has_biases);
    network.backend().zero(link.parameter.gradient().view());
  }
}

}  // namespace gatework
