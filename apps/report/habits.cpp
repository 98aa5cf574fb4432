#include "report/habits.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace gatework::report {

TextTable habits_table(std::span<const LayerSurvey> layers) {
  TextTable table = {
      {{"layer", "units", "dead", "i saturated", "f", "g", "o", "median memory", "longest"}}};
  for (const LayerSurvey& layer : layers) {
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {layer.title(), grouped(std::ssize(layer.units)), grouped(layer.dead_units())};
    for (int gate = 0; gate < 4; ++gate) {
      const auto [low, high] = saturation(layer.units, gate);
      row.push_back(fmt::format("{} + {}", percent(low, 0), percent(high, 0)));
    }
    const std::vector<double> memories = layer.memory_lengths();
    for (const double steps : {memories[memories.size() / 2], memories.back()}) {
      row.push_back(fmt::format("{:.1f}", steps));
    }
  }
  return table;
}

}  // namespace gatework::report
