// Recipes from and to TOML.
#include "recipe/toml.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"
#include "recipe/keys.hpp"

namespace gatework {
namespace {

constexpr std::size_t max_layers = 256;
constexpr std::string_view tables[] = {"text",   "vocabulary", "tfidf",   "encoder",
                                       "layers", "ngrams",     "learner", "training"};

using Strings = std::vector<std::string>;

[[noreturn]] void refuse(std::string_view where, std::string_view problem) {
  throw Error(fmt::format("{}: {}", where, problem));
}

std::string place(const toml::source_region& source) {
  return fmt::format("{}:{}", printable(source.path ? *source.path : ""), source.begin.line);
}

std::span<const std::string_view> names_of(TokenKind /*any*/) { return token_kind_names; }
std::span<const std::string_view> names_of(LearnerKind /*any*/) { return learner_names; }
std::span<const std::string_view> names_of(EncoderOutput /*any*/) { return encoder_output_names; }
std::span<const std::string_view> names_of(Precision /*any*/) { return precision_names; }

template <class T>
void assign(const Key& key, const toml::node& node, std::string_view where, T& target) {
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
    const char* wanted = std::is_same_v<T, bool> ? "true or false" : "text in quotes";
    if (!node.is<T>()) refuse(where, fmt::format("{} must be {}", key.name, wanted));
    target = node.ref<T>();
  } else {
    const std::optional<double> number = node.value<double>();
    const bool fits = number && (node.is_integer() || std::is_floating_point_v<T>) &&
                      *number >= key.lowest && *number <= key.highest;
    if (!fits) {
      refuse(where, fmt::format("{} must be a {}number from {} to {}", key.name,
                                std::is_integral_v<T> ? "whole " : "", key.lowest, key.highest));
    }
    target = static_cast<T>(*number);
  }
}

template <class T>
  requires std::is_enum_v<T>
void assign(const Key& key, const toml::node& node, std::string_view where, T& target) {
  const std::span<const std::string_view> names = names_of(target);
  const auto found = std::ranges::find(names, node.value_or(std::string_view()));
  if (found == names.end()) {
    refuse(where, fmt::format("{} must be one of {}", key.name, fmt::join(names, ", ")));
  }
  target = static_cast<T>(found - names.begin());
}

// Adds one entry, or an array of them.
void assign(const Key& key, const toml::node& node, std::string_view where, Strings& target) {
  if (!node.is_array()) return assign(key, node, where, target.emplace_back());
  for (const toml::node& entry : *node.as_array()) assign(key, entry, where, target.emplace_back());
}

void assign(const Key& key, const toml::node& node, std::string_view where) {
  std::visit([&](auto* target) { assign(key, node, where, *target); }, key.value);
}

const Key& find_key(const Section& section, std::string_view name, std::string_view where) {
  std::vector<std::string_view> names;
  for (const Key& key : section.keys) {
    if (key.name == name) return key;
    names.push_back(key.name);
  }
  if (section.name.empty()) names.insert(names.end(), std::begin(tables), std::end(tables));
  if (names.empty()) names.emplace_back("none");
  refuse(where, fmt::format("{} has no key {}; it has {}",
                            section.name.empty() ? "a recipe" : section.name, excerpt(name),
                            fmt::join(names, ", ")));
}

void read_section(const toml::node& node, const Section& section) {
  const toml::table* table = node.as_table();
  if (table == nullptr) refuse(place(node.source()), section.name + " must be a [table]");
  for (const auto& [name, value] : *table) {
    const bool read_elsewhere = section.name.empty() ? std::ranges::count(tables, name.str()) > 0
                                                     : name == "kind" && !section.kind.empty();
    const std::string where = place(name.source());
    if (!read_elsewhere) assign(find_key(section, name, where), value, where);
  }
  for (const Key& key : section.keys) {
    if (!key.required || table->contains(key.name)) continue;
    refuse(place(node.source()), fmt::format("{} needs the key {}", section.name, key.name));
  }
}

LayerRecipe choose_layer(const toml::node& node) {
  const std::string kind = node.at_path("kind").value_or("");
  std::vector<std::string_view> kinds;
  for (const LayerRecipe& layer : layer_kinds()) {
    if (kind_of(layer) == kind) return layer;
    kinds.push_back(kind_of(layer));
  }
  refuse(place(node.source()), fmt::format("a layer's kind must be one of {}, not {}",
                                           fmt::join(kinds, ", "), excerpt(kind)));
}

std::string quote(std::string_view text) {
  return (std::ostringstream() << toml::value(std::string(text))).str();
}

std::string format_value(const Key& key) {
  return std::visit(
      []<class T>(T* value) {
        if constexpr (std::is_same_v<T, std::string>) {
          return quote(*value);
        } else if constexpr (std::is_enum_v<T>) {
          return quote(names_of(*value)[static_cast<int>(*value)]);
        } else if constexpr (std::is_same_v<T, Strings>) {
          Strings entries;
          std::ranges::transform(*value, std::back_inserter(entries), quote);
          return fmt::format("[{}]", fmt::join(entries, ", "));
        } else {
          return fmt::format("{}", *value);
        }
      },
      key.value);
}

// With the parts that the tables call for, and none of their keys read yet.
Recipe outline_of(const toml::table& top, const std::string& origin) {
  const auto has = [&top](std::string_view name) { return top.contains(name); };
  const auto forbid = [&](const char* one, std::initializer_list<const char*> others) {
    for (const char* other : others) {
      if (has(one) && has(other))
        refuse(origin, fmt::format("[{}] cannot go with [{}]", one, other));
    }
  };
  forbid("tfidf", {"encoder", "vocabulary", "layers", "ngrams"});
  forbid("encoder", {"vocabulary", "ngrams"});
  forbid("learner", {"layers"});
  Recipe recipe;
  if (has("tfidf")) recipe.tfidf.emplace();
  if (has("encoder")) {
    recipe.encoder.emplace();
    recipe.text = {.tokens = TokenKind::verbatim, .lowercase = false};
  }
  if (has("learner")) recipe.learner.emplace();
  if (has("learner") ? !recipe.tfidf && !recipe.encoder : has("tfidf")) {
    refuse(origin, "[tfidf] needs a [learner], and a [learner] needs [tfidf] or an [encoder]");
  }
  const toml::array* layers = top["layers"].as_array();
  if (recipe.learner || (recipe.encoder && !has("layers"))) return recipe;
  if (layers == nullptr || layers->empty() || layers->size() > max_layers) {
    refuse(origin,
           fmt::format("a recipe needs from 1 to {} [[layers]]; `gatework recipes bilstm` prints "
                       "an example",
                       max_layers));
  }
  for (const toml::node& layer : *layers) recipe.layers.push_back(choose_layer(layer));
  if (recipe.encoder && recipe.separates_columns())
    refuse(origin, "an [encoder] has nothing to join");
  return recipe;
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
  Strings section_names;
  Strings namesakes;
  for (const Section& section : sections) {
    if (section.name.empty() || section.keys.empty()) continue;
    section_names.push_back(section.name);
    if (std::ranges::count(section.keys, name, &Key::name) == 0) continue;
    namesakes.push_back(fmt::format("{}.{}", section.name, name));
  }
  if (!namesakes.empty()) refuse(where, fmt::format("write {}", fmt::join(namesakes, " or ")));
  refuse(where, fmt::format("this recipe has no such key; write SECTION.KEY=VALUE, with one of the "
                            "sections {}; `gatework recipes NAME` shows their keys",
                            fmt::join(section_names, ", ")));
}

}  // namespace

Recipe parse_recipe(std::string_view toml, const std::string& origin) {
  toml::table top;
  try {
    top = toml::parse(toml, origin);
  } catch (const toml::parse_error& error) {
    refuse(place(error.source()), "this is not TOML: " + printable(error.description()));
  }
  Recipe recipe = outline_of(top, printable(origin));
  const toml::array* layers = top["layers"].as_array();
  std::size_t next_layer = 0;
  for (const Section& section : sections_of(recipe)) {
    const toml::node* node = section.name.empty() ? &top : top.get(section.name);
    if (!section.kind.empty()) node = layers->get(next_layer++);
    if (node != nullptr) read_section(*node, section);
  }
  return recipe;
}

std::string format_recipe(Recipe recipe) {
  std::string text;
  for (const Section& section : sections_of(recipe)) {
    if (!section.kind.empty()) {
      text += fmt::format("\n[[layers]]\nkind = \"{}\"\n", section.kind);
    } else if (!section.name.empty()) {
      text += fmt::format("\n[{}]\n", section.name);
    }
    for (const Key& key : section.keys) {
      text += fmt::format("{} = {}\n", key.name, format_value(key));
    }
  }
  return text;
}

bool can_change(Recipe recipe, std::string_view change) {
  for (const Section& section : sections_of(recipe)) {
    const auto is_named = [&](const Key& key) {
      return in_full(change).starts_with(fmt::format("{}.{}=", section.name, key.name));
    };
    if (std::ranges::any_of(section.keys, is_named)) return true;
  }
  return false;
}

void apply_change(std::string_view change, Recipe& recipe) {
  const std::string where = setting::recipe_change.name() + " " + excerpt(change);
  const std::string full = in_full(change);
  const std::size_t equals = full.find('=');
  if (equals == std::string::npos) refuse(where, "write KEY=VALUE, as in learning_rate=0.01");
  const std::string path = full.substr(0, equals);
  const std::size_t dot = path.find('.');
  const std::string name = path.substr(dot + 1);
  const std::vector<Section> sections = sections_of(recipe);
  const auto section = std::ranges::find(sections, path.substr(0, dot), &Section::name);
  const auto has_name = [&](const Section& any) {
    return std::ranges::count(any.keys, name, &Key::name) > 0;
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
    const auto is_number = []<class T>(T* /*target*/) { return std::is_arithmetic_v<T>; };
    if (std::visit(is_number, key.value)) parsed = toml::parse("value = " + value);
  } catch (const toml::parse_error&) {
    refuse(where, excerpt(value) + " is not a number such as 0.5 or 1e-3, nor true or false");
  }
  assign(key, *parsed.get("value"), where);
}

}  // namespace gatework
