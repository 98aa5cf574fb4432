#include <algorithm>

#include <fmt/core.h>

#include "report/charts.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"

namespace gatework::report {
namespace {

// A series for each cell, device and schedule, against the arithmetic of each size.
template <class Measure>
Html by_size(std::span<const ShapeTimings> results, Axis y, Measure measure) {
  Plot plot = {.x = {"size: GFLOP in one pass", Axis::Scale::logarithmic},
               .y = std::move(y),
               .style = Plot::Style::dots};
  for (const ShapeTimings& result : results) {
    for (const Timing& timing : result.timings) {
      const std::string name =
          fmt::format("{}{} {} {}", timing.elsewhere ? "other " : "", name_of(timing.device),
                      name_of(timing.schedule), title_of(result.shape.cell));
      auto series = std::ranges::find(plot.series, name, &Series::name);
      if (series == plot.series.end()) series = plot.series.insert(series, {name});
      const double work = result.shape.operations() / 1e9;
      series->points.emplace_back(work, measure(timing, work));
    }
  }
  return draw(plot);
}

}  // namespace

Page bench_page(const BenchmarkRun& run, const std::string& command) {
  Page page("A recurrent layer, timed", fmt::format("CPU: {}. GPU: {}.", run.cpu, run.gpu));
  if (!run.other_cpu.empty()) {
    page.add(paragraph(fmt::format("Other machine's CPU: {}. Other machine's GPU: {}.",
                                   run.other_cpu, run.other_gpu)));
  }
  if (run.compares) page.add(paragraph(describe_overtaking(run.results)));
  page.section("By size");
  const Axis milliseconds = {"milliseconds", Axis::Scale::logarithmic};
  const Axis rate = run.compares ? Axis{"GFLOP/s", Axis::Scale::logarithmic}
                                 : Axis{.title = "GFLOP/s", .includes = {0}};
  page.add(grid(
      {figure("Rate",
              by_size(run.results, rate,
                      [](const Timing& at, double work) { return work / at.seconds; }),
              "Higher is faster."),
       figure("Time on the device",
              by_size(run.results, milliseconds,
                      [](const Timing& at, double) { return 1e3 * at.seconds; })),
       figure("Time end to end", by_size(run.results, milliseconds, [](const Timing& at, double) {
                return 1e3 * at.end_to_end_seconds;
              }))}));
  page.section("Every timing", timing_legend);
  page.add(table(timing_table(run.results)));
  page.add_command(command);
  return page;
}

}  // namespace gatework::report
