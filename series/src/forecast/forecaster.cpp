// Making a Forecaster, its file, and its forecasts.
#include "gatework/series/forecaster.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "forecast/ridge.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/io/printable.hpp"

namespace gatework {
namespace {

void read_schema(const SafetensorsFile& file, std::size_t targets, ForecastSchema& schema) try {
  const nlohmann::json data = nlohmann::json::parse(file.metadata("data"));
  const auto* unit =
      std::ranges::find(TimeStep::unit_names, data.at("step_unit").get<std::string>());
  schema.step = {static_cast<TimeStep::Unit>(unit - TimeStep::unit_names.begin()), data.at("step")};
  data.at("scales").get_to(schema.scales);
  data.at("is_never_negative").get_to(schema.is_never_negative);
  if (data.contains("times")) data.at("times").get_to(schema.times.emplace());
  const auto is_whole = [targets](const auto& entry) { return entry.second.size() == targets; };
  if (unit == TimeStep::unit_names.end() || schema.step.size <= 0 ||
      schema.is_never_negative.size() != targets || !std::ranges::all_of(schema.scales, is_whole)) {
    file.fail("its description of the training data does not suit its recipe");
  }
} catch (const nlohmann::json::exception&) {
  file.fail("its description of the training data cannot be read");
}

}  // namespace

Forecaster::Forecaster(const ForecastData& data, Backend& backend)
    : NetworkModel(data.recipe), schema_(data.schema) {
  build(backend);
  network_->parameters().initialise(recipe_.training.seed);
  low_ = high_ = std::vector<float>(recipe_.rules.target.size() * recipe_.rules.horizon);
}

Forecaster::Forecaster(const SafetensorsFile& file, Backend& backend) : NetworkModel(file) {
  const ForecastRules& rules = recipe_.rules;
  if (rules.target.empty() ||
      std::min({rules.horizon, rules.window, rules.season, rules.patch}) < 1) {
    file.fail("its recipe is not complete");
  }
  schema_.features = Features::read(file);
  read_schema(file, rules.target.size(), schema_);
  build(backend);
  network_->read(file);
  if (ridge_) ridge_->read(file.part("ridge."));
  ridge_share_ = file.copy("ridge_share", {1})[0];
  low_ = file.copy("interval_low", {std::ssize(rules.target), rules.horizon});
  high_ = file.copy("interval_high", {std::ssize(rules.target), rules.horizon});
}

void Forecaster::build(Backend& backend) {
  const ForecastRules& rules = recipe_.rules;
  const Index features = schema_.features.width();
  network_ = recipe_.build(PatchExamples::input(rules, features), rules.horizon, backend);
  if (network_->output().rows != Rows::sequences) {
    throw Error(
        "to forecast, the layers must reduce each window to one vector; end with a mean, a "
        "maximum, or a recurrent layer that does not have all_steps set");
  }
  if (rules.ridge) ridge_ = build_ridge(rules, features, backend);
}

void Forecaster::write(SafetensorsWriter& writer) const {
  nlohmann::json data = {{"step_unit", TimeStep::unit_names[static_cast<int>(schema_.step.unit)]},
                         {"step", schema_.step.size},
                         {"scales", schema_.scales},
                         {"is_never_negative", schema_.is_never_negative}};
  if (schema_.times) data["times"] = *schema_.times;
  writer.set_metadata("data", data.dump());
  schema_.features.write(writer);
  const std::vector<Index> shape = {std::ssize(recipe_.rules.target), recipe_.rules.horizon};
  writer.add_array("interval_low", shape, low_);
  writer.add_array("interval_high", shape, high_);
  writer.add_array("ridge_share", {1}, {static_cast<float>(ridge_share_)});
  if (!ridge_) return;
  SafetensorsWriter part;
  ridge_->write(part);
  writer.add_part("ridge.", std::move(part));
}

void Forecaster::for_each_opinion(const SeriesSet& set, std::span<const Window> windows,
                                  const std::function<void(const Window&, const Opinions&)>& use) {
  const ForecastRules& rules = recipe_.rules;
  std::vector<double> layers(rules.horizon);
  std::vector<double> ridge(rules.horizon);
  for (const std::span<const Window> some : std::views::chunk(windows, 1024)) {
    const std::vector<float> of_layers =
        gatework::predict(*network_, PatchExamples(set, rules, some).view());
    const std::vector<float> of_ridge =
        ridge_ ? gatework::predict(*ridge_, LagExamples(set, rules, some).view())
               : std::vector<float>(of_layers.size());
    Index at = 0;
    for (const Window& window : some) {
      const Spread spread = spread_of(set, rules, window);
      const double scale = set.series[window.series].tracks[window.column].scale;
      for (Index ahead = 0; ahead < rules.horizon; ++ahead, ++at) {
        layers[ahead] = spread.mean + spread.deviation * of_layers[at];
        ridge[ahead] = spread.mean + scale * of_ridge[at];
      }
      use(window, {layers, ridge, spread.deviation});
    }
  }
}

void Forecaster::for_each_forecast(
    const SeriesSet& set, std::span<const Window> windows,
    const std::function<void(const Window&, std::span<const Estimate>)>& use) {
  const ForecastRules& rules = recipe_.rules;
  std::vector<Estimate> estimates(rules.horizon);
  for_each_opinion(set, windows, [&](const Window& window, const Opinions& opinions) {
    // A count or a price stays at 0 or above, unless this very window shows that it need not.
    const Track& track = set.series[window.series].tracks[window.column];
    const std::span<const double> values = track.values;
    const bool has_floor =
        schema_.is_never_negative[window.column] &&
        std::ranges::min(values.subspan(window.origin - rules.window, rules.window)) >= 0;
    const double floor = has_floor ? 0 : -INFINITY;
    // After missing values, the interval grows toward the window's own 80%.
    const double least =
        1.28 * std::min(1.0, 1.0 * track.staleness(window.origin) / std::max(rules.horizon, 12));
    for (Index ahead = 0; ahead < rules.horizon; ++ahead) {
      const Index at = window.column * rules.horizon + ahead;
      const double value =
          std::max(floor, opinions.layers[ahead] +
                              ridge_share_ * (opinions.ridge[ahead] - opinions.layers[ahead]));
      estimates[ahead] = {
          value, std::max(floor, value + opinions.deviation * std::min<double>(low_[at], -least)),
          value + opinions.deviation * std::max<double>(high_[at], least)};
    }
    use(window, estimates);
  });
}

void Forecaster::require_window(const SeriesSet& set, Index more) const {
  const TimeSeries& longest = *std::ranges::max_element(set.series, {}, &TimeSeries::usable_steps);
  if (longest.usable_steps() >= recipe_.rules.window + more) return;
  throw Error(
      fmt::format("{}: the {}series that ends here is too short: it has {} steps, and the model "
                  "needs a window of "
                  "{} before {}; add the rows that came before",
                  longest.place, set.series.size() > 1 ? "longest " : "", longest.usable_steps(),
                  recipe_.rules.window, more > 0 ? "the first that it scores" : "it can forecast"));
}

void Forecaster::refuse_unscored(const SeriesSet& set) const {
  require_window(set, 1);
  throw Error(fmt::format(
      "{}: every value after the first window of {} steps is missing, so there is nothing to score",
      set.series.front().place, recipe_.rules.window));
}

Outlook Forecaster::predict(const SeriesSet& set) {
  require_window(set, 0);
  const ForecastRules& rules = recipe_.rules;
  Outlook outlook;
  std::vector<Window> windows;
  for (const auto [number, series] : std::views::enumerate(set.series)) {
    if (series.usable_steps() < rules.window) continue;
    for (const auto [column, track] : std::views::enumerate(series.tracks)) {
      windows.emplace_back(number, column, series.length(), series.length());
      if (track.is_known(series.length() - 1)) continue;
      outlook.warnings.push_back(fmt::format(
          "{}: {} has no value in the last {} of the steps, so the forecast goes on from an older "
          "one",
          series.place, excerpt(rules.target[column]), track.staleness(series.length())));
    }
  }
  for_each_forecast(set, windows, [&](const Window& window, std::span<const Estimate> estimates) {
    const TimeSeries& series = set.series[window.series];
    for (Index step = 1; window.column == 0 && step <= rules.horizon; ++step) {
      ForecastStep& next = outlook.steps.emplace_back(series.name, step);
      if (!series.times.empty())
        next.time = set.format.write(schema_.step.after(series.times.back(), step));
    }
    for (const auto [step, estimate] :
         std::views::zip(std::span(outlook.steps).last(rules.horizon), estimates)) {
      step.estimates.push_back(estimate);
    }
  });
  return outlook;
}

}  // namespace gatework
