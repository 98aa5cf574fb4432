#include "gatework/io/network_model.hpp"

#include <fmt/core.h>

#include "gatework/core/layers/dense.hpp"

namespace gatework {

std::unique_ptr<Network> NetworkRecipe::build(Input input, Index outputs, Backend& backend) const {
  auto network = std::make_unique<Network>(backend, input);
  network->prefer(precision);
  for (const LayerSpec& layer : layers) network->add(layer);
  network->add<Dense>({.units = static_cast<int>(outputs)});
  return network;
}

std::vector<Section> NetworkRecipe::sections(TaskKind task, const std::vector<Key>& own) {
  std::vector<Section> all = {{.keys = {{"name", &name}, {"description", &description}}},
                              {.name = std::string(name_of(task)), .keys = own}};
  all.append_range(layer_sections(layers));
  std::vector<Key> keys = network_keys();
  if (task == TaskKind::sequences) keys.append_range(class_keys());
  if (task == TaskKind::language) keys.push_back({"truncation", &training.truncation, 0, 1 << 20});
  all.push_back({.name = "training", .keys = std::move(keys)});
  return all;
}

void NetworkRecipe::read(const RecipeFile& file, TaskKind task, const std::vector<Key>& own) {
  file.require_task(task);
  layers = file.layers({});
  file.read(sections(task, own),
            std::array<std::string_view, 3>{name_of(task), "layers", "training"});
}

void NetworkRecipe::change(std::span<const std::string> changes, TaskKind task,
                           const std::vector<Key>& own) {
  for (const std::string& one : changes) apply_change(one, sections(task, own));
  require_trainable(precision);
}

std::string NetworkRecipe::format(TaskKind task, const std::vector<Key>& own) {
  return fmt::format("task = \"{}\"\n{}", name_of(task), format_sections(sections(task, own)));
}

}  // namespace gatework
