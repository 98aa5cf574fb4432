// What a PyTorch state dict holds, and its file.
#include <cmath>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "gatework/core/lstm_stack.hpp"
#include "gatework/core/replacement_file.hpp"
#include "gatework/kernels/maths/all_cells.hpp"

namespace gatework {
namespace {

// torch.nn.utils.parametrize puts this before the name of a weight.
constexpr std::string_view parametrized = "parametrizations.";

// The names that have this ending, without it.
std::vector<std::string> stems(const StateDict& state, std::string_view ending) {
  std::vector<std::string> found;
  for (const auto& [name, array] : state) {
    if (name.ends_with(ending)) found.push_back(name.substr(0, name.size() - ending.size()));
  }
  return found;
}

Array take(StateDict& state, const std::string& name) {
  auto entry = state.extract(name);
  if (entry.empty()) throw Error(fmt::format("these weights lack {}", name));
  return std::move(entry.mapped());
}

// weight = original * mask
Array pruned(StateDict& state, const std::string& name) {
  Array weight = take(state, name + "_orig");
  const Array mask = take(state, name + "_mask");
  if (mask.shape != weight.shape || mask.values.size() != weight.values.size()) {
    throw Error(fmt::format("{0}_mask must have the shape of {0}_orig", name));
  }
  for (std::size_t at = 0; at < mask.values.size(); ++at) weight.values[at] *= mask.values[at];
  return weight;
}

// weight = g * v / |v|, with one g and one norm for each row, for each column or for all of v.
Array weight_normalised(StateDict& state, const std::string& name) {
  Array v = take(state, name + "_v");
  const Array g = take(state, name + "_g");
  const std::size_t groups = g.values.size();
  if (groups == 0 || v.values.size() % groups != 0) {
    throw Error(fmt::format("the shape of {0}_g does not fit that of {0}_v", name));
  }
  const bool is_by_column = g.shape.size() == 2 && g.shape[0] == 1;
  const auto group_of = [&](std::size_t at) {
    return is_by_column ? at % groups : at / (v.values.size() / groups);
  };
  std::vector<double> squares(groups);
  for (std::size_t at = 0; at < v.values.size(); ++at) {
    squares[group_of(at)] += std::pow(v.values[at], 2);
  }
  for (std::size_t at = 0; at < v.values.size(); ++at) {
    v.values[at] *= static_cast<float>(g.values[group_of(at)] / std::sqrt(squares[group_of(at)]));
  }
  return v;
}

// If a tensor is a recurrent module's first weight, or a part of that: the module's prefix.
std::optional<std::string> module_of(std::string_view name) {
  for (const char* part : {"", "_raw", "_orig", "_v", ".original", ".original0"}) {
    const std::string ending = fmt::format("weight_ih_l0{}", part);
    if (!name.ends_with(ending)) continue;
    name.remove_suffix(ending.size());
    if (name.ends_with(parametrized)) name.remove_suffix(parametrized.size());
    return std::string(name);
  }
  return std::nullopt;
}

std::string find_module(const SafetensorsFile& file, const std::string& prefix) {
  std::set<std::string> modules;
  for (const std::string& name : file.names()) {
    const std::optional<std::string> module = module_of(name);
    if (module && name.starts_with(prefix)) modules.insert(*module);
  }
  if (modules.empty()) throw Error(fmt::format("{} has no {}weight_ih_l0", file.path(), prefix));
  if (modules.size() == 1) return *modules.begin();
  throw Error(fmt::format("{} has several recurrent modules; give one of the prefixes {}",
                          file.path(), fmt::join(modules, ", ")));
}

Cell cell_with(Index gates, Index hidden) {
  for (const Cell cell : {Cell::lstm, Cell::gru, Cell::rnn}) {
    if (gates == maths::layout_of(cell).gates * hidden) return cell;
  }
  throw Error(fmt::format(
      "these weights are not an nn.LSTM's, an nn.GRU's or an nn.RNN's: weight_hh_l0 is {} x {}",
      gates, hidden));
}

}  // namespace

StateDict plain_weights(StateDict state) {
  // Beside the real weight, weight dropout keeps its last draw under the plain name.
  for (const std::string& name : stems(state, "_raw")) state[name] = take(state, name + "_raw");
  for (const std::string& name : stems(state, "_mask")) state[name] = pruned(state, name);
  for (const std::string& name : stems(state, "_g")) state[name] = weight_normalised(state, name);
  for (const auto& [name, array] : state) {
    const bool is_parametrized = name.starts_with(parametrized);
    if (!is_parametrized && !name.ends_with("_u")) continue;
    throw Error(fmt::format(
        "{} is not a weight, but a part of one that PyTorch computes; call torch.nn.utils.{} there "
        "first",
        name, is_parametrized ? "parametrize.remove_parametrizations" : "remove_spectral_norm"));
  }
  return state;
}

StackShape shape_of(const StateDict& state) {
  if (state.contains("weight_hr_l0")) throw Error("an nn.LSTM with proj_size is not supported");
  const auto shape_of_matrix = [&](const char* name) {
    const auto found = state.find(name);
    if (found != state.end() && found->second.shape.size() == 2) return found->second.shape;
    throw Error(
        fmt::format("a recurrent module has a matrix named {}, and these weights have none", name));
  };
  const Index inputs = shape_of_matrix("weight_ih_l0")[1];
  const Index gates = shape_of_matrix("weight_hh_l0")[0];
  const Index hidden = shape_of_matrix("weight_hh_l0")[1];
  StackShape shape = {static_cast<int>(inputs), static_cast<int>(hidden), 1,
                      state.contains("weight_ih_l0_reverse"), cell_with(gates, hidden)};
  while (state.contains(fmt::format("weight_ih_l{}", shape.layers))) ++shape.layers;
  return shape;
}

StateDict read_state_dict(const std::string& path, const std::string& prefix) {
  const SafetensorsFile file(path, "save it again with safetensors.torch.save_file");
  StateDict state;
  const auto read = [&](const std::string& module, std::string_view ending) {
    const SafetensorsFile part = file.part(module);
    for (const std::string& name : part.names()) {
      const bool is_own = name.starts_with("weight_") || name.starts_with("bias_") ||
                          name.starts_with(parametrized);
      if (!is_own || !name.ends_with(ending)) continue;
      state[name] = {part.shape(name), part.copy(name, part.shape(name))};
    }
  };
  const std::string module = find_module(file, prefix);
  read(module, "");
  // fastai's WeightDropout keeps the real weights itself, and the LSTM as its `module`.
  constexpr std::string_view wrapped = "module.";
  if (module.ends_with(wrapped)) read(module.substr(0, module.size() - wrapped.size()), "_raw");
  return plain_weights(std::move(state));
}

void write_state_dict(const StateDict& state, const std::string& path) {
  check_replaceable(path, R"("made_by":"gatework")", "a recurrent layer");
  SafetensorsWriter writer;
  writer.set_metadata("format", "pt");
  writer.set_metadata("made_by", "gatework");
  writer.leave_out_checksum();  // load_state_dict would refuse the extra tensor
  for (const auto& [name, array] : state) writer.add_array(name, array.shape, array.values);
  writer.write(path);
}

}  // namespace gatework
