// What the recipes of every task have in common, and where a recipe is found.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "gatework/core/trainer.hpp"
#include "gatework/io/recipe_file.hpp"

namespace gatework {

using Layers = std::vector<LayerSpec>;

struct RecipeBase {
  std::string name;
  std::string description;
  TrainingSettings training;
  std::string class_weights = "none";     // or "balanced", or pairs such as "fake=2,real=1"
  Precision precision = Precision::fp32;  // of the layers and any encoder
  // The shares of the rows to hold out, unless the caller says otherwise.
  double valid_fraction = 0.1;
  double test_fraction = 0.1;

  // The keys of [training]: those that a classic learner has too, with its own `epochs`; those with
  // Adam's as well; and those that only a task with classes has. They point into this.
  std::vector<Key> common_keys(int& epochs);
  std::vector<Key> network_keys();
  std::vector<Key> class_keys();
};

// Throws if a network cannot be trained in it.
void require_trainable(Precision precision);

struct BuiltInRecipe {
  std::string_view name;
  std::string_view toml;
};

std::vector<BuiltInRecipe> built_in_recipes(TaskKind task = TaskKind::text);
// Of any task. Throws, listing the names, if there is none of this name.
const BuiltInRecipe& built_in_recipe(std::string_view name);

struct RecipeSource {
  std::string toml;
  std::string name;              // for a recipe that gives itself none
  std::filesystem::path folder;  // where the files that it names are
};

// A built-in recipe or a file.
RecipeSource find_recipe(const std::string& name_or_path);
TaskKind task_of_recipe(const std::string& name_or_path);

}  // namespace gatework
