#include "gatework/series/forecast_data.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/core.h>

#include "columns/numbers.hpp"
#include "forecast/season.hpp"
#include "forecast/timelines.hpp"
#include "gatework/io/printable.hpp"

namespace gatework {
namespace {

constexpr Index most_patches = 14;
constexpr Index most_feature_inputs = 512;

// A series that the model was not trained on is measured in its first window.
void set_scales(const ForecastSchema& schema, Index window, SeriesSet& set) {
  for (TimeSeries& series : set.series) {
    const auto known = schema.scales.find(series.name);
    for (std::size_t column = 0; column < series.tracks.size(); ++column) {
      Track& track = series.tracks[column];
      const Index end =
          std::min(std::max(series.valid_begin, track.first_known + window), series.length());
      const double own = spread_of(std::span(track.known).first(end)).deviation;
      if (own > 0) track.scale = own;
      if (known != schema.scales.end()) track.scale = known->second[column];
    }
  }
}

// If all are too short, that is an error, and for the caller to report.
void warn_of_short_series(Index window, SeriesSet& set) {
  const auto is_short = [window](const TimeSeries& any) { return any.usable_steps() < window; };
  const Index count = std::ranges::count_if(set.series, is_short);
  if (count == 0 || count == std::ssize(set.series)) return;
  const TimeSeries& first = *std::ranges::find_if(set.series, is_short);
  set.report.warnings.push_back(
      fmt::format("{}: the series {} has {} steps, fewer than the window of {}, so it is left out "
                  "(series like it: {})",
                  first.place, excerpt(first.name), first.usable_steps(), window, count));
}

void remember_training_rows(ForecastData& data) {
  const ForecastRules& rules = data.recipe.rules;
  ForecastSchema& schema = data.schema;
  schema.is_never_negative.assign(rules.target.size(), true);
  for (const TimeSeries& series : data.set.series) {
    bool is_learnt = true;
    std::vector<double> scales;
    for (std::size_t column = 0; column < series.tracks.size(); ++column) {
      const Track& track = series.tracks[column];
      const auto is_negative = [](double value) { return value < 0; };
      if (std::ranges::any_of(std::span(track.values).first(series.valid_begin), is_negative)) {
        schema.is_never_negative[column] = false;
      }
      scales.push_back(track.scale);
      is_learnt = is_learnt && track.first_known + rules.window <= series.valid_begin;
    }
    if (is_learnt) schema.scales[series.name] = scales;
    if (series.times.empty() || series.test_begin == 0) continue;
    const std::pair own(series.times.front(), series.times[series.test_begin - 1]);
    const auto [first, last] = schema.times.value_or(own);
    schema.times = {std::min(first, own.first), std::max(last, own.second)};
  }
}

// Each target needs a whole window, and a whole horizon after it, in some series.
void require_training_windows(const ForecastData& data) {
  const ForecastRules& rules = data.recipe.rules;
  for (std::size_t column = 0; column < rules.target.size(); ++column) {
    const auto steps_of = [column](const TimeSeries& series) {
      return std::max<Index>(series.valid_begin - series.tracks[column].first_known, 0);
    };
    const TimeSeries& longest = *std::ranges::max_element(data.set.series, {}, steps_of);
    if (steps_of(longest) >= rules.window + rules.horizon) continue;
    throw Error(fmt::format(
        "{}: the {}series that ends here is too short: it has {} steps of {} to train on, and a "
        "window of {} with a horizon of {} needs {}; add rows{}",
        longest.place, data.set.series.size() > 1 ? "longest " : "", steps_of(longest),
        excerpt(rules.target[column]), rules.window, rules.horizon, rules.window + rules.horizon,
        advice(", or lower {} or {}", {setting::horizon.name(), setting::window.name()})));
  }
}

}  // namespace

std::vector<Key> ForecastRules::keys() {
  return {{"target", &target},
          {"features", &features},
          {"time", &time},
          {"group", &group},
          {"horizon", &horizon, 0, most_forecast_steps},
          {"window", &window, 0, most_forecast_steps},
          {"season", &season, 0, 1'000'000},
          {"patch", &patch, 0, most_forecast_steps},
          {"ridge", &ridge},
          {"epoch_windows", &epoch_windows, 1, 1'000'000}};
}

Index Track::staleness(Index origin) const {
  Index step = origin - 1;
  while (!is_known(step)) --step;
  return origin - 1 - step;
}

Index TimeSeries::usable_steps() const {
  return length() - std::ranges::max(std::views::transform(tracks, &Track::first_known));
}

Range TimeSeries::steps_of(Part part) const {
  if (part == Part::train) return {0, valid_begin};
  return part == Part::valid ? Range{valid_begin, test_begin} : Range{test_begin, length()};
}

Index SeriesSet::steps_in(Part part) const {
  Index steps = 0;
  for (const TimeSeries& one : series) steps += one.steps_of(part).size();
  return steps;
}

void SeriesSet::add_to(Digest& digest) const {
  for (const TimeSeries& one : series) {
    digest.add<char>(fmt::format("{} {} {}", one.name, one.valid_begin, one.test_begin));
    digest.add(std::span(one.features).first(one.features.size() / one.length() * one.test_begin));
    for (const Track& track : one.tracks) {
      digest.add(std::span(track.known).first(one.test_begin));
    }
  }
}

ForecastData read_forecast_data(const DataSources& sources, ForecastRecipe recipe) {
  ForecastRules& rules = recipe.rules;
  if (rules.target.empty() || rules.horizon == 0) {
    throw Error(
        fmt::format("a forecast needs {}, the columns to forecast, and {}, the steps to look ahead",
                    setting::target.name(), setting::horizon.name()));
  }
  recipe.take_fractions(sources);
  Timelines timelines(sources, rules);
  timelines.name_columns(rules);
  timelines.split(split_options(sources, {recipe.valid_fraction, recipe.test_fraction}));
  ForecastSchema schema = {timelines.find_step(), timelines.fit_features()};
  if (schema.features.width() > most_feature_inputs) {
    throw Error(fmt::format(
        "the features make {} inputs, with one for each category, which is past the limit of {}",
        schema.features.width(), most_feature_inputs));
  }
  SeriesSet set = timelines.lay_out(schema.step, schema.features);
  if (rules.season == 0) rules.season = find_season(set, schema.step);
  if (rules.window == 0) rules.window = choose_window(set, rules.horizon, rules.season);
  if (rules.patch == 0) rules.patch = divide_up(rules.window, most_patches);
  set_scales(schema, rules.window, set);
  warn_of_short_series(rules.window, set);
  ForecastData data = {std::move(recipe), std::move(schema), std::move(set)};
  require_training_windows(data);
  remember_training_rows(data);
  return data;
}

SeriesSet read_series(const std::vector<std::string>& sources, const ReadOptions& options,
                      const ForecastRules& rules, const ForecastSchema& schema) {
  SeriesSet set = Timelines({.train = sources, .options = options}, rules, true)
                      .lay_out(schema.step, schema.features);
  set_scales(schema, rules.window, set);
  warn_of_short_series(rules.window, set);
  return set;
}

}  // namespace gatework
