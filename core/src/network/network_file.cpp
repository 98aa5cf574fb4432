#include "gatework/core/network_file.hpp"

#include <charconv>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace gatework {
namespace {

using Json = nlohmann::json;

constexpr const char* network_format = "gatework network";
constexpr const char* network_version = "1";

Json describe(Input input) {
  return {{"vocabulary", input.vocabulary}, {"features", input.features}, {"bag", input.bag}};
}

Json describe(Network::Merge merge) { return merge == Network::Merge::vote ? "vote" : "join"; }

// 0.99F as 0.99, and not as 0.990000009, which may be past its key's range.
double shortest_double(float value) {
  const std::string text = fmt::format("{}", value);
  double wide = value;
  std::from_chars(text.data(), text.data() + text.size(), wide);
  return wide;
}

Json describe(LayerSpec layer) {
  if (!layer.can_be_stored || !layer.is_registered()) {
    throw Error(
        fmt::format("to be saved, the layer {} needs a kind of its own, a LayerRegistration, and "
                    "keys() if it has settings",
                    layer.kind));
  }
  Json keys = Json::object();
  for (const Key& key : layer.keys()) {
    const auto store = [&]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, float>) {
        keys[key.name] = shortest_double(value);
      } else if constexpr (!std::is_empty_v<T>) {
        keys[key.name] = value;
      }
    };
    std::visit(store, key.get());
  }
  return {{"kind", layer.kind}, {"keys", keys}};
}

Key::Value value_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  return json.get<Key::Texts>();
}

// A key that the file lacks keeps its default, so that a layer can gain keys.
Network::Step read_step(const Json& step) {
  if (step == "vote") return Network::Merge::vote;
  if (step == "join") return Network::Merge::join;
  if (!step.contains("kind")) {
    return Input{step.at("vocabulary"), step.at("features"), step.at("bag")};
  }
  const auto found = layer_kinds().find(step.at("kind").get<std::string>());
  if (found == layer_kinds().end()) {
    throw Error(fmt::format("this program has no layer {}", step.at("kind").dump(-1, ' ', true)));
  }
  LayerSpec layer = found->second;
  const std::vector<Key> keys = layer.keys();
  for (const auto& [name, value] : step.at("keys").items()) {
    const auto key = std::ranges::find(keys, name, &Key::name);
    if (key == keys.end()) {
      throw Error(fmt::format("{} has no key {}", layer.kind, Json(name).dump(-1, ' ', true)));
    }
    key->set(value_of(value));
  }
  return layer;
}

std::vector<Network::Step> read_steps(const std::string& json) {
  std::vector<Network::Step> steps;
  for (const Json& step : Json::parse(json)) steps.push_back(read_step(step));
  return steps;
}

std::unique_ptr<Network> build_from(const SafetensorsFile& file, Backend& backend) try {
  auto network = std::make_unique<Network>(backend, read_steps(file.metadata("steps")));
  network->prefer(precision_named(file.metadata("precision")));
  for (const Json& name : Json::parse(file.metadata("frozen"))) {
    network->parameters()[name.get<std::string>()].set_trainable(false);
  }
  return network;
} catch (const Json::exception&) {
  file.fail("its list of layers cannot be read");
} catch (const Error& error) {
  throw Error(fmt::format("cannot load {}: {}", file.path(), error.what()));
}

}  // namespace

std::string format_steps(const std::vector<Network::Step>& steps) {
  Json json = Json::array();
  for (const Network::Step& step : steps) {
    json.push_back(std::visit([](const auto& any) { return describe(any); }, step));
    read_step(json.back());  // a setting outside its key's range would make the file unreadable
  }
  return json.dump();
}

std::vector<Network::Step> parse_steps(const std::string& json) try {
  return read_steps(json);
} catch (const Json::exception&) {
  throw Error("the list of layers cannot be read");
}

void save_network(const Network& network, const std::string& path, const std::string& notes) {
  network.parameters().require_values();
  Json frozen = Json::array();
  for (const Parameter& parameter : network.parameters()) {
    if (!parameter.settings().trainable) frozen.push_back(parameter.name());
  }
  SafetensorsWriter writer;
  writer.set_metadata("format", network_format);
  writer.set_metadata("format_version", network_version);
  writer.set_metadata("steps", format_steps(network.steps()));
  if (!notes.empty()) writer.set_metadata("notes", notes);
  writer.set_metadata("frozen", frozen.dump());
  writer.set_metadata("precision", std::string(name_of(network.preferred_precision())));
  network.write(writer);
  SafetensorsFile::check_replaceable(path, network_format, "a network");
  writer.write(path);
}

std::unique_ptr<Network> load_network(const std::string& path, Backend& backend,
                                      std::string* notes) {
  const SafetensorsFile file(path);
  if (file.metadata("format") != network_format) {
    throw Error(fmt::format("{} is a safetensors file, but not one from save_network", path));
  }
  if (file.metadata("format_version") != network_version) {
    throw Error(fmt::format("{} has a later version of the format; use a newer gatework", path));
  }
  if (!file.has_checksum()) file.fail("it has no checksum");
  std::unique_ptr<Network> network = build_from(file, backend);
  network->read(file);
  if (notes != nullptr) *notes = file.metadata("notes");
  return network;
}

}  // namespace gatework
