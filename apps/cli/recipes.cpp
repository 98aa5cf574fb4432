// gatework recipes
#include <fmt/core.h>

#include "commands.hpp"
#include "text_table.hpp"

namespace gatework::cli {

void run(const Recipes& command) {
  if (command.name) return fmt::print("{}", built_in_recipe(*command.name).toml);
  TextTable table;
  for (const BuiltInRecipe& recipe : built_in_recipes()) {
    const std::string name(recipe.name);
    table.push_back({name, parse_recipe(recipe.toml, name).description});
  }
  print_table(table, 2);
}

}  // namespace gatework::cli
