// Recipes from and to TOML, whatever their task. A task lists its keys in Sections.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/core/layer_spec.hpp"
#include "gatework/io/task.hpp"

namespace gatework {

// One table of the TOML.
struct Section {
  std::string name;       // such as "text", or a layer's, such as "lstm1"; empty at the top
  std::string_view kind;  // of a layer
  std::vector<Key> keys;
};

// One for each layer. They point into the layers.
std::vector<Section> layer_sections(std::span<LayerSpec> layers);

// Its errors name the line.
class RecipeFile {
 public:
  // `origin` is for messages.
  RecipeFile(std::string_view toml, const std::string& origin);
  // The TOML at a path.
  static std::string text_at(const std::string& path);

  // By its key `task`. A text classifier's recipe needs none.
  [[nodiscard]] TaskKind task() const;
  void require_task(TaskKind wanted) const;
  [[nodiscard]] std::string description() const;
  [[nodiscard]] bool has(std::string_view table) const;
  // The kinds of its [[layers]], with no keys read yet. Each is a registered one, or the task's
  // own.
  [[nodiscard]] std::vector<LayerSpec> layers(std::span<const LayerSpec> own_kinds) const;
  // Sets the keys that the file has. `tables` are all that a recipe of the task can have.
  void read(std::span<const Section> sections, std::span<const std::string_view> tables) const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

// As TOML, with every key.
std::string format_sections(std::span<const Section> sections);

// A change has the form SECTION.KEY=VALUE, and a key of [training] needs no section.
bool has_key_for(std::string_view change, std::span<const Section> sections);
void apply_change(std::string_view change, std::span<const Section> sections);

}  // namespace gatework
