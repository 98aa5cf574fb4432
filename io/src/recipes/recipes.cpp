#include "gatework/io/recipes.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"

namespace gatework {
namespace {

constexpr BuiltInRecipe built_in[] = {
#include "recipes.inc"
};

constexpr double max_int = std::numeric_limits<int>::max();

// A built-in name has no dot or slash, and wins over a file that is named as it is.
bool is_path(const std::string& name) {
  if (std::ranges::contains(built_in, name, &BuiltInRecipe::name)) return false;
  std::error_code unreadable;
  return name.find_first_of("./") != std::string::npos ||
         std::filesystem::is_regular_file(name, unreadable);
}

}  // namespace

std::vector<Key> RecipeBase::common_keys(int& epochs) {
  return {{"epochs", &epochs, 1, max_int},
          {"seed", &training.seed, 0, std::numeric_limits<std::uint32_t>::max()},
          {"valid_fraction", &valid_fraction, 0, 1},
          {"test_fraction", &test_fraction, 0, 1},
          {"calibrate", &training.calibrate},
          {"precision", Key::Choice(precision, precision_names)}};
}

std::vector<Key> RecipeBase::network_keys() {
  std::vector<Key> keys = common_keys(training.epochs);
  keys.insert(keys.end(), {{"batch_size", &training.batch_size, 1, max_int},
                           {"length_pool", &training.length_pool, 0, max_int},
                           {"learning_rate", &training.adam.learning_rate, 1e-30, 1e30},
                           {"beta1", &training.adam.beta1, 0, 0.999999},
                           {"beta2", &training.adam.beta2, 0, 0.999999},
                           {"epsilon", &training.adam.epsilon, 1e-30, 1},
                           {"epsilon_after_correction", &training.adam.epsilon_after_correction},
                           {"update_all_rows", &training.adam.update_all_rows},
                           {"clip_norm", &training.adam.clip_norm, 0, 1e15},
                           {"weight_decay", &training.adam.weight_decay, 0, 1000},
                           {"learning_rate_decay", &training.learning_rate_decay, 1e-3, 1},
                           {"averaging", &training.averaging, 0, 1},
                           {"patience", &training.patience, 0, max_int},
                           {"min_steps", &training.min_steps, 0, max_int},
                           {"min_gain", &training.min_gain, 0, 1000},
                           {"max_batch_tokens", &training.max_batch_tokens, 1, max_int}});
  return keys;
}

std::vector<Key> RecipeBase::class_keys() { return {{"class_weights", &class_weights}}; }

void require_trainable(Precision precision) {
  if (precision != Precision::int8) return;
  throw Error(
      "the precision int8 is for prediction and frozen encoders; train in mixed or fp32, and ask "
      "for int8 when you predict");
}

std::vector<BuiltInRecipe> built_in_recipes(TaskKind task) {
  const auto is_for_task = [task](const BuiltInRecipe& any) {
    return RecipeFile(any.toml, "").task() == task;
  };
  return built_in | std::views::filter(is_for_task) | std::ranges::to<std::vector>();
}

const BuiltInRecipe& built_in_recipe(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BuiltInRecipe& recipe : built_in) {
    if (recipe.name == name) return recipe;
    names.push_back(recipe.name);
  }
  throw Error(
      fmt::format("there is no built-in recipe {}, only {}; or give the path of a .toml file",
                  excerpt(name), fmt::join(names, ", ")));
}

RecipeSource find_recipe(const std::string& name_or_path) {
  const std::filesystem::path path = name_or_path;
  return {is_path(name_or_path) ? RecipeFile::text_at(name_or_path)
                                : std::string(built_in_recipe(name_or_path).toml),
          printable(path.stem().string()), path.parent_path()};
}

TaskKind task_of_recipe(const std::string& name_or_path) {
  return RecipeFile(find_recipe(name_or_path).toml, name_or_path).task();
}

}  // namespace gatework
