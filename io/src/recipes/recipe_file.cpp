#include "gatework/io/recipe_file.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "gatework/io/byte_stream.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

constexpr std::size_t max_layers = 256;

[[noreturn]] void refuse(std::string_view where, std::string_view problem) {
  throw Error(fmt::format("{}: {}", where, problem));
}

std::string place(const toml::source_region& source) {
  return fmt::format("{}:{}", printable(source.path ? *source.path : ""), source.begin.line);
}

Key::Value value_of(const toml::node& node) {
  if (const auto* truth = node.as_boolean()) return truth->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  if (!node.is_array()) return {};
  Key::Texts texts;
  for (const toml::node& entry : *node.as_array()) {
    if (!entry.is_string()) return {};
    texts.push_back(entry.ref<std::string>());
  }
  return texts;
}

void set_key(const Key& key, const toml::node& node, std::string_view where) try {
  key.set(value_of(node));
} catch (const Error& error) {
  refuse(where, error.what());
}

// `tables` are offered beside the keys.
const Key& find_key(const Section& section, std::string_view name, std::string_view where,
                    std::span<const std::string_view> tables = {}) {
  std::vector<std::string_view> names;
  for (const Key& key : section.keys) {
    if (key.name == name) return key;
    names.push_back(key.name);
  }
  names.append_range(tables);
  if (names.empty()) names.emplace_back("none");
  refuse(where, fmt::format("{} has no key {}; it has {}",
                            section.name.empty() ? "a recipe" : section.name, excerpt(name),
                            fmt::join(names, ", ")));
}

// `tables` are those within it, which are read as sections of their own.
void read_section(const toml::node& node, const Section& section,
                  std::span<const std::string_view> tables) {
  const toml::table* table = node.as_table();
  if (table == nullptr) refuse(place(node.source()), section.name + " must be a [table]");
  for (const auto& [name, value] : *table) {
    if (std::ranges::contains(tables, name.str())) continue;
    if (name == "kind" && !section.kind.empty()) continue;
    if (name == "task" && section.name.empty()) continue;
    const std::string where = place(name.source());
    set_key(find_key(section, name, where, tables), value, where);
  }
  for (const Key& key : section.keys) {
    if (!key.required || table->contains(key.name)) continue;
    refuse(place(node.source()), fmt::format("{} needs the key {}", section.name, key.name));
  }
}

LayerSpec choose_layer(const toml::node& node, std::span<const LayerSpec> choices) {
  const std::string kind = node.at_path("kind").value_or("");
  std::vector<std::string_view> kinds;
  for (const LayerSpec& layer : choices) {
    if (layer.kind == kind) return layer;
    kinds.push_back(layer.kind);
  }
  refuse(place(node.source()), fmt::format("a layer's kind must be one of {}, not {}",
                                           fmt::join(kinds, ", "), excerpt(kind)));
}

std::string quote(std::string_view text) {
  return (std::ostringstream() << toml::value(std::string(text))).str();
}

template <class T>
std::string as_toml(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) return quote(value);
  if constexpr (std::is_arithmetic_v<T>) return fmt::format("{}", value);
  Key::Texts entries;
  if constexpr (std::is_same_v<T, Key::Texts>) {
    std::ranges::transform(value, std::back_inserter(entries), quote);
  }
  return fmt::format("[{}]", fmt::join(entries, ", "));
}

// A key of [training] needs no prefix.
std::string in_full(std::string_view change) {
  const bool has_section = change.substr(0, change.find('=')).contains('.');
  return fmt::format("{}{}", has_section ? "" : "training.", change);
}

// Offers the keys of that name in other sections, or else the sections.
[[noreturn]] void refuse_path(std::string_view path, std::span<const Section> sections,
                              std::string_view where) {
  const std::string_view name = path.substr(path.find('.') + 1);
  Key::Texts section_names;
  Key::Texts namesakes;
  for (const Section& section : sections) {
    if (section.name.empty() || section.keys.empty()) continue;
    section_names.push_back(section.name);
    if (!std::ranges::contains(section.keys, name, &Key::name)) continue;
    namesakes.push_back(fmt::format("{}.{}", section.name, name));
  }
  if (!namesakes.empty()) refuse(where, fmt::format("write {}", fmt::join(namesakes, " or ")));
  refuse(where, fmt::format("this recipe has no such key; write SECTION.KEY=VALUE, with one of the "
                            "sections {}; `gatework recipes NAME` shows their keys",
                            fmt::join(section_names, ", ")));
}

}  // namespace

std::vector<Section> layer_sections(std::span<LayerSpec> layers) {
  std::vector<Section> sections;
  std::map<std::string_view, int> met;
  for (LayerSpec& layer : layers) {
    sections.push_back(
        {fmt::format("{}{}", layer.kind, ++met[layer.kind]), layer.kind, layer.keys()});
  }
  return sections;
}

struct RecipeFile::Parsed {
  toml::table top;
  std::string origin;
};

RecipeFile::RecipeFile(std::string_view toml, const std::string& origin) try
    : parsed_(std::make_shared<Parsed>(toml::parse(toml, origin), printable(origin))) {
} catch (const toml::parse_error& error) {
  refuse(place(error.source()), "this is not TOML: " + printable(error.description()));
}

std::string RecipeFile::text_at(const std::string& path) {
  ByteStream file(path);
  std::string text;
  for (std::string_view bytes; !(bytes = file.read()).empty();) {
    text += bytes;
    if (text.size() > 1 << 20) file.fail("this is past the limit of 1 MiB for a recipe");
  }
  return text;
}

TaskKind RecipeFile::task() const {
  TaskKind task = TaskKind::text;
  if (const toml::node* node = parsed_->top.get("task")) {
    set_key({"task", Key::Choice(task, task_names)}, *node, place(node->source()));
  }
  return task;
}

void RecipeFile::require_task(TaskKind wanted) const {
  if (task() == wanted) return;
  fail(fmt::format("this is a recipe for {}, and one for {} is needed here", model_noun(task()),
                   model_noun(wanted)));
}

std::string RecipeFile::description() const { return parsed_->top["description"].value_or(""); }

bool RecipeFile::has(std::string_view table) const { return parsed_->top.contains(table); }

std::vector<LayerSpec> RecipeFile::layers(std::span<const LayerSpec> own_kinds) const {
  const toml::array* listed = parsed_->top["layers"].as_array();
  if (listed == nullptr || listed->empty() || listed->size() > max_layers) {
    fail(fmt::format(
        "a recipe needs from 1 to {} [[layers]]; `gatework recipes bilstm` prints an example",
        max_layers));
  }
  std::vector<LayerSpec> choices;
  for (const auto& [kind, layer] : layer_kinds()) {
    if (layer.suits_recipes) choices.push_back(layer);
  }
  choices.append_range(own_kinds);
  std::vector<LayerSpec> layers;
  for (const toml::node& node : *listed) layers.push_back(choose_layer(node, choices));
  return layers;
}

void RecipeFile::read(std::span<const Section> sections,
                      std::span<const std::string_view> tables) const {
  const toml::table& top = parsed_->top;
  std::size_t next_layer = 0;
  for (const Section& section : sections) {
    if (section.name.empty()) {
      read_section(top, section, tables);
    } else if (!section.kind.empty()) {
      read_section(*top["layers"][next_layer++].node(), section, {});
    } else if (has(section.name)) {
      read_section(*top.get(section.name), section, {});
    }
  }
}

void RecipeFile::fail(std::string_view problem) const { refuse(parsed_->origin, problem); }

std::string format_sections(std::span<const Section> sections) {
  std::string text;
  for (const Section& section : sections) {
    if (!section.kind.empty()) {
      text += fmt::format("\n[[layers]]\nkind = \"{}\"\n", section.kind);
    } else if (!section.name.empty()) {
      text += fmt::format("\n[{}]\n", section.name);
    }
    for (const Key& key : section.keys) {
      const std::string value = std::visit([](const auto& any) { return as_toml(any); }, key.get());
      text += fmt::format("{} = {}\n", key.name, value);
    }
  }
  return text;
}

bool has_key_for(std::string_view change, std::span<const Section> sections) {
  for (const Section& section : sections) {
    const auto is_named = [&](const Key& key) {
      return in_full(change).starts_with(fmt::format("{}.{}=", section.name, key.name));
    };
    if (std::ranges::any_of(section.keys, is_named)) return true;
  }
  return false;
}

void apply_change(std::string_view change, std::span<const Section> sections) {
  const std::string where = setting::recipe_change.name() + " " + excerpt(change);
  const std::string full = in_full(change);
  const std::size_t equals = full.find('=');
  if (equals == std::string::npos) refuse(where, "write KEY=VALUE, as in learning_rate=0.01");
  const std::string path = full.substr(0, equals);
  const std::size_t dot = path.find('.');
  const std::string name = path.substr(dot + 1);
  const auto section = std::ranges::find(sections, path.substr(0, dot), &Section::name);
  const auto has_name = [&](const Section& any) {
    return std::ranges::contains(any.keys, name, &Key::name);
  };
  if (section == sections.end() ||
      (!has_name(*section) &&
       std::ranges::any_of(sections.begin() + 1, sections.end(), has_name))) {
    refuse_path(path, sections, where);
  }
  const Key& key = find_key(*section, name, where);
  const std::string value = full.substr(equals + 1);
  // A shell removes quotes, so text needs none.
  toml::table parsed{{"value", value}};
  try {
    const auto is_number = []<class T>(const T& /*value*/) { return std::is_arithmetic_v<T>; };
    if (std::visit(is_number, key.get())) parsed = toml::parse("value = " + value);
  } catch (const toml::parse_error&) {
    refuse(where, excerpt(value) + " is not a number such as 0.5 or 1e-3, nor true or false");
  }
  set_key(key, *parsed.get("value"), where);
}

}  // namespace gatework
