#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include <fmt/core.h>

#include "report/charts.hpp"
#include "report/text_table.hpp"

namespace gatework::report {
namespace {

// The frame within the picture, as assets/plot.html has it.
constexpr double left = 50;
constexpr double right = 346;
constexpr double top = 14;
constexpr double bottom = 206;

using Scale = Axis::Scale;

// An axis laid out between round numbers.
class Ruler {
 public:
  Ruler(Scale scale, const std::vector<double>& values, double from, double to)
      : scale_(scale), from_(from), to_(to) {
    if (values.empty()) return;
    low_ = transformed(std::ranges::min(values));
    high_ = transformed(std::ranges::max(values));
    const bool whole = scale == Scale::whole || scale == Scale::logarithmic;
    if (high_ - low_ < 1e-6) {
      const double margin = whole ? 1 : std::max(0.01, std::abs(low_) / 10);
      low_ = std::max(low_ - margin, std::min(low_, 0.0));
      if (scale != Scale::percent || high_ < 1) high_ += margin;
    }
    const double least = std::max((high_ - low_) / 6, whole ? 1.0 : 0.0);
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * power >= least) step_ = factor * power;
    }
    low_ = std::floor(low_ / step_ + 1e-9) * step_;
    high_ = std::ceil(high_ / step_ - 1e-9) * step_;
  }

  [[nodiscard]] double place(double value) const { return at(transformed(value)); }
  [[nodiscard]] bool covers(double value) const { return value >= low_ && value <= high_; }
  [[nodiscard]] double low() const { return low_; }
  [[nodiscard]] double high() const { return high_; }

  void add_ticks(const char* list, Fields& fields) const {
    for (long tick = 0; tick <= std::lround((high_ - low_) / step_); ++tick) {
      const double value = low_ + tick * step_;
      fields.item(list, Fields().number("at", at(value)).text("label", label(value)));
    }
  }

  [[nodiscard]] std::string describe(double value) const { return label(transformed(value)); }

 private:
  [[nodiscard]] double transformed(double value) const {
    return scale_ == Scale::logarithmic ? std::log10(std::max(value, 1e-30)) : value;
  }
  [[nodiscard]] double at(double value) const {
    return from_ + (to_ - from_) * (value - low_) / (high_ - low_);
  }
  [[nodiscard]] std::string label(double value) const {
    if (scale_ == Scale::logarithmic) value = std::pow(10, value);
    if (std::abs(value) < 1e-9 * step_ && scale_ != Scale::logarithmic) value = 0;
    if (scale_ == Scale::percent) return fmt::format("{:.4g}%", 100 * value);
    return std::abs(value) >= 1000 && std::abs(value) < 1e15 ? grouped(std::llround(value))
                                                             : fmt::format("{:.4g}", value);
  }

  Scale scale_;
  double from_;
  double to_;
  double low_ = 0;
  double high_ = 1;
  double step_ = 1;
};

// Without the points that would make no visible difference.
std::string path_of(const Series& series, const Ruler& x, const Ruler& y) {
  std::string path;
  double last_x = -1;
  double last_y = -1;
  for (const auto& point : series.points) {
    const double at_x = x.place(point.first);
    const double at_y = y.place(point.second);
    if (std::hypot(at_x - last_x, at_y - last_y) < 0.5 && &point != &series.points.back()) continue;
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', at_x, at_y);
    last_x = at_x;
    last_y = at_y;
  }
  return path;
}

Fields fields_of(const Plot& plot, std::size_t index, const Ruler& x, const Ruler& y) {
  constexpr const char* dots[most_series] = {"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
                                             "m-2.7-2.7h5.4v5.4h-5.4z",
                                             "m0-3.8l3.6 6.3h-7.2z",
                                             "m0-4l4 4l-4 4l-4-4z",
                                             "m0 3.8l3.6-6.3h-7.2z",
                                             "m-4-1.5h8v3h-8z"};
  const Series& series = plot.series[index];
  const bool is_scatter = plot.style == Plot::Style::dots || plot.style == Plot::Style::specks;
  const bool has_dots = is_scatter || plot.style == Plot::Style::dotted_lines;
  Fields fields;
  fields.number("kind", index % most_series)
      .text("name", series.name)
      .text("dot", dots[(index + index / most_series) % most_series])
      .text("path", path_of(series, x, y))
      .flag("has_line", !is_scatter)
      .flag("is_faint", plot.style == Plot::Style::specks)
      .flag("has_dots", has_dots)
      .flag("has_area", plot.style == Plot::Style::areas);
  if (!has_dots || (series.points.size() > 60 && !is_scatter)) return fields;
  for (const auto& [at_x, at_y] : series.points) {
    fields.item("dots", Fields()
                            .number("x", x.place(at_x))
                            .number("y", y.place(at_y))
                            .text("value", x.describe(at_x) + ": " + y.describe(at_y)));
  }
  return fields;
}

}  // namespace

Html draw(const Plot& plot) {
  std::vector<double> xs = plot.x.includes;
  std::vector<double> ys = plot.y.includes;
  for (const Series& series : plot.series) {
    xs.append_range(std::views::keys(series.points));
    ys.append_range(std::views::values(series.points));
  }
  ys.append_range(std::views::values(plot.band.points));
  const Ruler x(plot.x.scale, xs, left, right);
  const Ruler y(plot.y.scale, ys, bottom, top);
  Fields fields;
  fields.text("x_title", plot.x.title).text("y_title", plot.y.title);
  x.add_ticks("x_ticks", fields);
  y.add_ticks("y_ticks", fields);
  for (std::size_t at = 0; at < plot.series.size(); ++at)
    fields.item("series", fields_of(plot, at, x, y));
  if (!plot.band.points.empty()) {
    fields.item("band",
                Fields().text("name", plot.band.name).text("path", path_of(plot.band, x, y)));
  }
  if (plot.diagonal) {
    const double low = std::max(x.low(), y.low());
    const double high = std::min(x.high(), y.high());
    fields.item("diagonal", Fields().text("path", path_of({"", {{low, low}, {high, high}}}, x, y)));
  }
  if (plot.marker && x.covers(plot.marker->first)) {
    const double at = x.place(plot.marker->first);
    fields.item("marker", Fields()
                              .number("at", at)
                              .text("label", plot.marker->second)
                              .flag("on_left", at > (left + right) / 2));
  }
  return render("plot", fields);
}

std::vector<Index> largest_classes(std::span<const std::int64_t> rows, std::size_t most) {
  std::vector<Index> classes(rows.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::stable_sort(classes, std::greater(), [&](Index k) { return rows[k]; });
  classes.resize(std::min(classes.size(), most));
  return classes;
}

}  // namespace gatework::report
