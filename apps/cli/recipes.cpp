// gatework recipes
#include <fmt/core.h>

#include "commands.hpp"

namespace gatework::cli {

void run(const Recipes& command) {
  if (command.name) return fmt::print("{}", built_in_recipe(*command.name).toml);
  TextTable table = {.text_columns = 2};
  for (std::size_t task = 0; task < task_names.size(); ++task) {
    for (const auto& [name, toml] : built_in_recipes(static_cast<TaskKind>(task))) {
      table.rows.push_back({std::string(name), RecipeFile(toml, "").description()});
    }
  }
  print(table);
}

}  // namespace gatework::cli
