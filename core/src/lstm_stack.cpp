// PyTorch has the same order of gates, but a transposed matrix for each direction.
#include "gatework/core/lstm_stack.hpp"

#include <fmt/format.h>

#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/replacement_file.hpp"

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

std::vector<Link> links_of(Network& network) {
  const std::vector<LayerSummary> layers = network.summary();
  std::vector<Link> links;
  Lstm::Settings first;
  Index count = 0;
  bool is_next = false;  // whether at most dropout has come since an LSTM
  for (Index at = 0; at < std::ssize(layers); ++at) {
    const auto* lstm = dynamic_cast<const Lstm*>(network.layer(at));
    if (lstm == nullptr) {
      is_next = is_next && layers[at].name.find("dropout") != std::string::npos;
      continue;
    }
    const auto own = [&](const char* name) -> Parameter& {
      return network.parameters()[layers[at].name + name];
    };
    if (count == 0) first = lstm->settings();
    const Index hidden = first.hidden;
    const Index inputs = own(".input_weights").values().rows();
    if (lstm->settings().hidden != hidden ||
        lstm->settings().bidirectional != first.bidirectional ||
        (count > 0 && (!is_next || layers[at].input > 0))) {
      throw Error(
          "one nn.LSTM cannot hold these LSTM layers: they must be of one size, with at most "
          "dropout between them");
    }
    for (Index direction = 0; direction < (first.bidirectional ? 2 : 1); ++direction) {
      const std::string ending = fmt::format("_l{}{}", count, direction == 1 ? "_reverse" : "");
      const Range gates = {direction * 4 * hidden, (direction + 1) * 4 * hidden};
      const Range units = {direction * hidden, (direction + 1) * hidden};
      links.push_back({"weight_ih" + ending, own(".input_weights"), {0, inputs}, gates});
      links.push_back({"weight_hh" + ending, own(".recurrent_weights"), units, {0, 4 * hidden}});
      links.push_back({"bias_ih" + ending, own(".bias"), {0, 1}, gates});
      links.push_back({"bias_hh" + ending, own(".bias"), {0, 1}, gates});
    }
    ++count;
    is_next = true;
  }
  if (links.empty()) throw Error("there is no LSTM layer in this network");
  return links;
}

StateDict export_state(Network& network, bool gradients) {
  StateDict state;
  for (const Link& link : links_of(network)) {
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

StateDict export_lstms(Network& network) { return export_state(network, false); }

StateDict export_lstm_gradients(Network& network) { return export_state(network, true); }

void import_lstms(const StateDict& state, Network& network) {
  std::map<Parameter*, std::vector<float>> sums;
  StateDict left = state;
  for (const Link& link : links_of(network)) {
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
}

StackShape shape_of(const StateDict& state) {
  if (state.contains("weight_hr_l0")) throw Error("an nn.LSTM with proj_size is not supported");
  const auto input = state.find("weight_ih_l0");
  const auto recurrent = state.find("weight_hh_l0");
  if (input == state.end() || recurrent == state.end() || input->second.shape.size() != 2 ||
      recurrent->second.shape.size() != 2 ||
      recurrent->second.shape[0] != 4 * recurrent->second.shape[1]) {
    throw Error("these are not an nn.LSTM's weights: it has a weight_hh_l0 of 4H x H");
  }
  StackShape shape = {static_cast<int>(input->second.shape[1]),
                      static_cast<int>(recurrent->second.shape[1]), 1,
                      state.contains("weight_ih_l0_reverse")};
  while (state.contains(fmt::format("weight_ih_l{}", shape.layers))) ++shape.layers;
  return shape;
}

StateDict read_state_dict(const std::string& path, const std::string& prefix) {
  constexpr std::string_view sign = "weight_ih_l0";
  const SafetensorsFile file(path, "save it again with safetensors.torch.save_file");
  std::vector<std::string> prefixes;
  for (const std::string& name : file.names()) {
    if (!name.ends_with(sign) || !name.starts_with(prefix)) continue;
    prefixes.push_back(name.substr(0, name.size() - sign.size()));
  }
  if (prefixes.empty()) throw Error(fmt::format("{} has no {}{}", path, prefix, sign));
  if (prefixes.size() > 1) {
    throw Error(fmt::format("{} has several LSTMs; give one of the prefixes {}", path,
                            fmt::join(prefixes, ", ")));
  }
  const SafetensorsFile part = file.part(prefixes.front());
  StateDict state;
  for (const std::string& name : part.names()) {
    if (!name.starts_with("weight_") && !name.starts_with("bias_")) continue;
    state[name] = {part.shape(name), part.copy(name, part.shape(name))};
  }
  return state;
}

void write_state_dict(const StateDict& state, const std::string& path) {
  check_replaceable(path, R"("made_by":"gatework")", "an LSTM");
  SafetensorsWriter writer;
  writer.set_metadata("format", "pt");
  writer.set_metadata("made_by", "gatework");
  writer.leave_out_checksum();  // load_state_dict would refuse the extra tensor
  for (const auto& [name, array] : state) writer.add_array(name, array.shape, array.values);
  writer.write(path);
}

}  // namespace gatework
