#include "report/forecasts.hpp"

#include <cmath>
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gatework/io/printable.hpp"
#include "report/charts.hpp"

namespace gatework::report {
namespace {

constexpr std::pair<const char*, Errors RivalErrors::*> rivals[] = {
    {"model", &RivalErrors::model},
    {"last value", &RivalErrors::last_value},
    {"last season", &RivalErrors::seasonal}};

std::string error_text(double error) {
  return error >= 1e4 && error < 1e15 ? grouped(std::llround(error)) : fmt::format("{:.4g}", error);
}

Json errors_json(const RivalErrors& errors) {
  const auto of = [](const Errors& own) { return Json{{"mse", own.mse()}, {"mae", own.mae()}}; };
  Json json = of(errors.model);
  json["baselines"] = {{"last_value", of(errors.last_value)}, {"seasonal", of(errors.seasonal)}};
  return json;
}

Html trace_plot(const ForecastTrace& trace) {
  Plot plot = {.x = {"step", Axis::Scale::whole}, .y = {"value"}};
  const auto add = [&plot](const char* name, std::span<const double> values) {
    Series& series = plot.series.emplace_back(Series{name});
    for (const auto [step, value] : std::views::enumerate(values)) {
      if (!std::isnan(value)) series.points.emplace_back(step + 1, value);
    }
  };
  add("what happened", trace.actual);
  add("forecast", trace.forecast);
  plot.band.name = "80% interval";
  for (const auto [step, low] : std::views::enumerate(trace.low))
    plot.band.points.emplace_back(step + 1, low);
  for (Index step = std::ssize(trace.high); step > 0; --step)
    plot.band.points.emplace_back(step, trace.high[step - 1]);
  return draw(plot);
}

Html error_by_step(const ForecastScores& scores, const char* title,
                   double (Errors::*measure)() const) {
  Plot plot = {.x = {"steps ahead", Axis::Scale::whole},
               .y = {.title = title, .includes = {0}},
               .style = Plot::Style::dotted_lines};
  for (const auto& [name, rival] : rivals) {
    Series& series = plot.series.emplace_back(Series{name});
    for (const auto [step, errors] : std::views::enumerate(scores.by_step)) {
      if (errors.model.count > 0) series.points.emplace_back(step + 1, (errors.*rival.*measure)());
    }
  }
  return draw(plot);
}

}  // namespace

std::string describe(const ForecastRules& rules, TimeStep step) {
  const bool has_time = step.unit != TimeStep::Unit::rows;
  return fmt::format(
      "{}, {} ahead, from the last {}{}{}; {}; {}", excerpts(rules.target),
      counted(rules.horizon, "step"), grouped(rules.window),
      rules.features.empty() ? "" : " with " + excerpts(rules.features),
      rules.group.empty() ? "" : ", for each " + excerpt(rules.group),
      has_time ? fmt::format("a step is {} in {}", step.describe(), excerpts(rules.time))
               : "with no time column, a step is a row",
      rules.season > 1 ? "a season is " + counted(rules.season, "step") : "there is no season");
}

std::string describe_repairs(Index missing_values, Index missing_steps, bool was_sorted) {
  std::vector<std::string> missing;
  if (missing_values > 0) missing.push_back(counted(missing_values, "missing value"));
  if (missing_steps > 0) missing.push_back(counted(missing_steps, "step") + " with no row");
  std::vector<std::string> repairs;
  if (was_sorted) repairs.emplace_back("the rows were out of order, and are sorted by time");
  if (!missing.empty())
    repairs.push_back(fmt::format("{}, filled from the past", fmt::join(missing, " and ")));
  return fmt::to_string(fmt::join(repairs, "; "));
}

std::string describe(const ForecastScores& scores) {
  return fmt::format("on {} with {}; the 80% intervals hold {} of them",
                     counted(scores.forecasts, "rolling forecast"),
                     counted(scores.overall.model.count, "known value"),
                     percent(scores.coverage(), 1));
}

TextTable rival_table(const ForecastScores& scores) {
  TextTable table = {{{"in training deviations", "MSE", "MAE"}}};
  for (const auto& [name, rival] : rivals) {
    const Errors& errors = scores.overall.*rival;
    table.rows.push_back(
        {name, fmt::format("{:.4f}", errors.mse()), fmt::format("{:.4f}", errors.mae())});
  }
  return table;
}

TextTable column_table(const ForecastScores& scores, const ForecastRules& rules) {
  TextTable table = {{{"MAE in own units"}}};
  table.rows[0].append_range(std::views::keys(rivals));
  for (const auto& [name, errors] : std::views::zip(rules.target, scores.by_column)) {
    if (errors.model.count == 0) continue;
    table.rows.push_back({name});
    for (const auto rival : std::views::values(rivals))
      table.rows.back().push_back(error_text((errors.*rival).mae()));
  }
  return table;
}

Json to_json(const ForecastScores& scores, const ForecastRules& rules) {
  Json json = errors_json(scores.overall);
  json["coverage"] = scores.coverage();
  json["forecasts"] = scores.forecasts;
  json["values"] = scores.overall.model.count;
  json["warnings"] = scores.warnings();
  for (const auto& [name, errors] : std::views::zip(rules.target, scores.by_column))
    json["columns"][name] = errors_json(errors);
  for (const RivalErrors& errors : scores.by_step)
    json["mse_by_step"].push_back(errors.model.mse());
  return json;
}

Json describe_rules(const Forecaster& model) {
  const ForecastRules& rules = model.recipe().rules;
  const TimeStep step = model.schema().step;
  return {{"target", rules.target},
          {"features", rules.features},
          {"time", step.unit == TimeStep::Unit::rows ? std::vector<std::string>() : rules.time},
          {"group", rules.group.empty() ? Json() : Json(rules.group)},
          {"step", step.describe()},
          {"season", rules.season},
          {"window", rules.window},
          {"horizon", rules.horizon},
          {"ridge_share", model.ridge_share()}};
}

Json describe_series(const SeriesSet& set, const Forecaster& model) {
  Json json = {{"rows", to_json(set.report)},
               {"series", set.series.size()},
               {"missing_values", set.missing_values},
               {"missing_steps", set.missing_steps}};
  json.update(describe_rules(model));
  return json;
}

Json describe_training(const ForecastData& data, const Forecaster& model,
                       const std::vector<EpochReport>& history, const ForecastScores& scores) {
  const SeriesSet& set = data.set;
  Json json = describe_training(model.network(), history, data.recipe.training, TaskKind::forecast);
  json.update(describe_series(set, model));
  json["split"] = {{"train", set.steps_in(Part::train)},
                   {"valid", set.steps_in(Part::valid)},
                   {"test", set.steps_in(Part::test)}};
  if (scores.forecasts > 0) json["test"] = to_json(scores, data.recipe.rules);
  return json;
}

Html forecast_facts(const ForecastScores& scores) {
  const RivalErrors& errors = scores.overall;
  return facts({{error_text(errors.model.mse()), "MSE, in training variances"},
                {error_text(errors.last_value.mse()), "by the last value"},
                {error_text(errors.seasonal.mse()), "by the last season"},
                {percent(scores.coverage(), 1), "within the 80% intervals"}});
}

void add_forecasts(const ForecastScores& scores, const ForecastRules& rules, Page& page) {
  page.section(
      "Forecasts",
      fmt::format("The last ones that were scored, end to end. A new forecast starts every {}.",
                  counted(rules.horizon, "step")));
  std::vector<Html> traces;
  for (const ForecastTrace& trace : scores.traces) {
    const std::string& column = rules.target[trace.column];
    traces.push_back(
        figure(trace.series.empty() ? column : fmt::format("{} of {}", column, trace.series),
               trace_plot(trace)));
  }
  page.add(grid(traces));
  page.section("Errors", fmt::format("They are measured {}.", describe(scores)));
  page.add(grid({figure("Squared error by step", error_by_step(scores, "MSE", &Errors::mse)),
                 figure("Absolute error by step", error_by_step(scores, "MAE", &Errors::mae))}));
  page.add(grid({figure("Overall", table(rival_table(scores))),
                 figure("By column", table(column_table(scores, rules)))}));
}

}  // namespace gatework::report
