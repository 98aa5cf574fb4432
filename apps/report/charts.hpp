// Pictures, as inline SVG that takes its colours from the page.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gatework/core/network.hpp"
#include "gatework/nlp/exploration.hpp"
#include "report/html.hpp"

namespace gatework::report {

// Series differ in colour, dashes and the shape of their dots. There are this many colours.
constexpr std::size_t most_series = 6;

// Up to `most` of the classes, those with the most rows first.
std::vector<Index> largest_classes(std::span<const std::int64_t> rows,
                                   std::size_t most = most_series);

struct Axis {
  enum class Scale { plain, whole, percent, logarithmic };

  std::string title;
  Scale scale = Scale::plain;
  std::vector<double> includes;  // values that it must reach, besides the data
};

constexpr Axis::Scale as_percent = Axis::Scale::percent;

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points;
};

struct Plot {
  enum class Style { lines, dots, specks, dotted_lines, areas };

  Axis x;
  Axis y;
  std::vector<Series> series;
  Style style = Style::lines;
  bool diagonal = false;                                 // a guide where y = x
  std::optional<std::pair<double, std::string>> marker;  // a named guide at some x
  Series band;  // the outline of a shaded area behind the rest, if it has points
};

Html draw(const Plot& plot);
// The phrases must be in order, the most frequent first. Those that find no room are left out.
Html word_cloud(std::span<const Phrase> phrases);
Html diagram(std::span<const LayerSummary> layers, std::span<const std::string> input_names);

}  // namespace gatework::report
