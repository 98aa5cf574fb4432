// gatework recipes
#include <fmt/core.h>

#include "commands.hpp"

namespace gatework::cli {

void run(const Recipes& command) {
  if (command.name) return fmt::print("{}", built_in_recipe(*command.name).toml);
  TextTable table = {.text_columns = 2};
  for (const BuiltInRecipe& recipe : built_in_recipes()) {
    const std::string name(recipe.name);
    table.rows.push_back({name, parse_recipe(recipe.toml, name).description});
  }
  print(table);
}

}  // namespace gatework::cli
