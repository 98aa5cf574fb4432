// The commands for a forecaster.
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "report/forecasts.hpp"
#include "report/sections.hpp"
#include "tasks.hpp"
#include "training_session.hpp"

namespace gatework::cli {
namespace {

void note_series(const SeriesSet& set, Console& console) {
  console.report(set.report);
  const std::string repairs =
      report::describe_repairs(set.missing_values, set.missing_steps, set.was_sorted);
  if (!repairs.empty()) console.note(repairs);
}

void print_scores(std::string_view title, const ForecastScores& scores,
                  const ForecastRules& rules) {
  fmt::print("{} {}\n\n", title, report::describe(scores));
  print(report::rival_table(scores));
  fmt::print("\n");
  print(report::column_table(scores, rules));
}

std::string describe_shares(const Forecaster& model) {
  if (!model.recipe().rules.ridge) return "the layers alone make a forecast";
  return fmt::format("a forecast is {} from the layers and {} from the ridge regression",
                     percent(1 - model.ridge_share(), 0), percent(model.ridge_share(), 0));
}

report::Page forecast_page(std::string_view kind, const Forecaster& model, const SeriesSet& set,
                           const ForecastScores& scores, std::span<const EpochReport> history,
                           const OutputFlags& output) {
  const ForecastRules& rules = model.recipe().rules;
  report::Page page(fmt::format("{} of {}", kind, model.recipe().name),
                    report::describe(rules, model.schema().step));
  if (scores.forecasts > 0) page.add(report::forecast_facts(scores));
  page.add(report::warnings(set.report.warnings));
  page.add(report::warnings(scores.warnings()));
  const std::string repairs =
      report::describe_repairs(set.missing_values, set.missing_steps, set.was_sorted);
  if (!repairs.empty()) page.add(report::paragraph(fmt::format("In the data: {}.", repairs)));
  if (scores.forecasts > 0) report::add_forecasts(scores, rules, page);
  if (!history.empty())
    report::add_learning(history, model.recipe().training, TaskKind::forecast, page);
  page.section("The model", fmt::format("In this model, {}.", describe_shares(model)));
  report::add_layers(&model.network(),
                     std::array{fmt::format("patches of {}", counted(rules.patch, "step"))},
                     model.recipe().toml(), page);
  page.add_command(output.command_line);
  return page;
}

// A whole number is written as one.
Json time_json(const TimeValue& time) {
  const double* number = std::get_if<double>(&time);
  if (number == nullptr) return std::get<std::string>(time);
  return *number == std::round(*number) && std::abs(*number) < 1e18 ? Json(std::llround(*number))
                                                                    : Json(*number);
}

void print_outlook_json(const Outlook& outlook, const ForecastRules& rules) {
  for (const ForecastStep& step : outlook.steps) {
    Json json = {{"step", step.step}};
    if (step.time) json["time"] = time_json(*step.time);
    if (!rules.group.empty()) json["group"] = step.group;
    for (const auto& [name, estimate] : std::views::zip(rules.target, step.estimates)) {
      json["values"][name] = estimate.value;
      json["low"][name] = estimate.low;
      json["high"][name] = estimate.high;
    }
    print_json(json);
  }
}

// With enough decimals to show the first interval's width to three digits.
int decimals_for(const Estimate& first) {
  const double size =
      first.high > first.low ? first.high - first.low : std::max(std::abs(first.value), 1.0);
  return std::clamp(2 - static_cast<int>(std::floor(std::log10(size))), 0, 15);
}

void print_outlook(const Outlook& outlook, const ForecastRules& rules) {
  const bool has_time = outlook.steps.front().time.has_value();
  TextTable table = {{{}}, 0};
  if (!rules.group.empty()) table.rows[0].push_back(rules.group);
  if (has_time) table.rows[0].emplace_back("time");
  table.text_columns = table.rows[0].size();
  table.rows[0].emplace_back("step");
  for (const std::string& name : rules.target)
    table.rows[0].insert(table.rows[0].end(), {name, "low", "high"});
  for (const ForecastStep& step : outlook.steps) {
    std::vector<std::string>& row = table.rows.emplace_back();
    if (!rules.group.empty()) row.push_back(step.group);
    if (step.time) row.push_back(text_of(*step.time));
    row.push_back(std::to_string(step.step));
    const ForecastStep& first = *(&step - (step.step - 1));
    for (const auto& [estimate, of_first] : std::views::zip(step.estimates, first.estimates)) {
      for (const double value : {estimate.value, estimate.low, estimate.high}) {
        row.push_back(fmt::format("{:.{}f}", value, decimals_for(of_first)));
      }
    }
  }
  print(table);
}

}  // namespace

void train_forecaster(const Train& command) {
  ForecastRecipe recipe = load_for<ForecastRules>(command);
  TrainingSession session(command);
  Console& console = session.console;
  const ForecastData data = read_forecast_data(command.data, std::move(recipe));
  const ForecastRules& rules = data.recipe.rules;
  const SeriesSet& set = data.set;
  note_series(set, console);
  console.note("forecasting " + report::describe(rules, data.schema.step));
  console.note(
      report::describe_split(set.steps_in(Part::train), set.steps_in(Part::valid),
                             set.steps_in(Part::test), "step") +
      (rules.group.empty() ? "" : fmt::format(", in {} series", grouped(std::ssize(set.series)))));

  session.run<Forecaster>(data, [&](Forecaster& model, const std::vector<EpochReport>& history) {
    console.note(describe_shares(model));
    const ForecastScores scores = model.evaluate(set);
    if (command.output.json) {
      print_json(report::describe_training(data, model, history, scores));
    } else if (scores.forecasts > 0) {
      print_scores("tested", scores, rules);
    }
    console.warn_all(scores.warnings());
    if (session.wants_report(history.empty()))
      console.write(forecast_page("Training", model, set, scores, history, command.output));
  });
}

void evaluate_forecaster(const Eval& command) {
  Console console(command.output);
  const auto backend = open_for_network(command, command.data, 2);
  Forecaster model = Forecaster::load(command.model, *backend);
  const SeriesSet set = model.read(command.data, command.read);
  note_series(set, console);
  const ForecastScores scores = model.evaluate(set);
  if (scores.forecasts == 0) model.refuse_unscored(set);
  if (command.output.json) {
    Json json = report::describe_backend(model.network());
    json.update(report::describe_series(set, model));
    json.update(report::to_json(scores, model.recipe().rules));
    print_json(json);
  } else {
    print_scores("scored", scores, model.recipe().rules);
  }
  console.warn_all(scores.warnings());
  if (console.wants_page())
    console.write(forecast_page("Evaluation", model, set, scores, {}, command.output));
}

void predict_future(const Predict& command) {
  Console console(command.output);
  const auto backend = command.open_for({});
  Forecaster model = Forecaster::load(command.model, *backend);
  const SeriesSet set = model.read(command.data, command.read);
  note_series(set, console);
  const Outlook outlook = model.predict(set);
  (command.output.json ? print_outlook_json : print_outlook)(outlook, model.recipe().rules);
  console.warn_all(outlook.warnings);
  flush_results();
  if (!command.output.json) console.note("low to high is an 80% interval");
}

void describe_forecaster(const Info& command) {
  const auto backend = make_backend();
  const Forecaster model = Forecaster::load(command.model.value_or(""), *backend);
  const ForecastRules& rules = model.recipe().rules;
  print_info(command, NetworkInfo(model), report::describe_rules(model),
             {{{"forecasts", report::describe(rules, model.schema().step)},
               {"shares", describe_shares(model)}}});
}

}  // namespace gatework::cli
