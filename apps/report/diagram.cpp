// A network from top to bottom, with a column for each input.
#include <algorithm>

#include <fmt/core.h>

#include "report/charts.hpp"
#include "report/sentences.hpp"
#include "report/text_table.hpp"

namespace gatework::report {

Html diagram(std::span<const LayerSummary> layers, std::span<const std::string> input_names) {
  // As assets/diagram.html draws a box.
  constexpr double column_width = 230;
  constexpr double row_height = 58;
  constexpr double box_height = 42;
  const auto x_of = [](Index column) { return column_width * (column + 0.5); };

  Fields fields;
  for (std::size_t input = 0; input < input_names.size(); ++input) {
    fields.item("inputs", Fields().number("x", x_of(input)).text("name", input_names[input]));
  }
  std::vector<double> tops;
  for (const LayerSummary& layer : layers) {
    const double x = x_of(layer.input);
    double top = 36;
    for (const Index source : layer.sources) top = std::max(top, tops[source] + row_height);
    tops.push_back(top);
    const auto arrow_from = [&](double from_x, double from_y) {
      const std::string path =
          from_x == x ? fmt::format("M{} {}V{}", x, from_y, top)
                      : fmt::format("M{} {}V{}H{}", from_x, from_y, top + box_height / 2, x + 108);
      fields.item("arrows", Fields().text("path", path));
    };
    if (layer.sources.empty()) arrow_from(x, 20);
    for (const Index source : layer.sources)
      arrow_from(x_of(layers[source].input), tops[source] + box_height);
    fields.item("boxes", Fields()
                             .number("x", x)
                             .number("y", top)
                             .text("name", layer.name)
                             .text("description", layer.description)
                             .text("output", describe(layer.output))
                             .flag("learns", layer.parameter_count() > 0)
                             .text("parameters", grouped(layer.parameter_count())));
  }
  return render("diagram", fields.number("width", column_width * input_names.size())
                               .number("height", std::ranges::max(tops) + box_height + 2));
}

}  // namespace gatework::report
