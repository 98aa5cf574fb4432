#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/core.h>

#include "forecast/windows.hpp"
#include "gatework/series/forecaster.hpp"

namespace gatework {
namespace {

constexpr std::size_t most_traces = 8;

// The value whole seasons before a step, and before the origin. Without one, it is the last value.
double seasonal_value(const Track& track, Index origin, Index ahead, Index season) {
  const Index step = origin - season + ahead % season;
  return track.values[step >= track.first_known ? step : origin - 1];
}

}  // namespace

void Errors::add(double error) {
  squared += error * error;
  absolute += std::abs(error);
  ++count;
}

std::vector<std::string> ForecastScores::warnings() const {
  std::vector<std::string> found;
  if (forecasts == 0) return found;
  const bool seasonal_is_best = overall.seasonal.squared < overall.last_value.squared;
  const Errors& best = seasonal_is_best ? overall.seasonal : overall.last_value;
  if (best.squared < overall.model.squared) {
    found.push_back(
        fmt::format("repeating the last {} beats the model, with an MSE of {:.4g} against {:.4g}",
                    seasonal_is_best ? "season" : "value", best.mse(), overall.model.mse()));
  }
  if (coverage() < 0.65) {
    found.push_back(fmt::format(
        "the 80% intervals hold only {:.0f}% of these values, so they are too narrow here",
        100 * coverage()));
  }
  if (learnt_from > 0) {
    found.push_back(fmt::format(
        "{:.0f}% of the forecasts are of times that the model learnt from; if this is the same "
        "series, that flatters the score",
        100.0 * learnt_from / forecasts));
  }
  return found;
}

ForecastTrace Forecaster::trace(const SeriesSet& set, std::span<const Window> of_one_track) {
  const Index horizon = recipe_.rules.horizon;
  Window window = of_one_track.back();
  const Index earlier = std::min((window.origin - of_one_track.front().origin) / horizon,
                                 std::max<Index>(divide_up(100, horizon), 3) - 1);
  std::vector<Window> windows;
  for (window.origin -= earlier * horizon; std::ssize(windows) <= earlier;
       window.origin += horizon) {
    windows.push_back(window);
  }
  const TimeSeries& series = set.series[window.series];
  const Track& track = series.tracks[window.column];
  ForecastTrace found = {series.name, window.column};
  for_each_forecast(set, windows, [&](const Window& own, std::span<const Estimate> estimates) {
    for (Index step = own.origin; step < std::min<Index>(own.origin + horizon, own.end); ++step) {
      const Estimate& estimate = estimates[step - own.origin];
      found.actual.push_back(track.is_known(step) ? track.values[step] : NAN);
      found.forecast.push_back(estimate.value);
      found.low.push_back(estimate.low);
      found.high.push_back(estimate.high);
    }
  });
  return found;
}

ForecastScores Forecaster::evaluate(const SeriesSet& set) {
  const ForecastRules& rules = recipe_.rules;
  std::vector<Window> windows = windows_in(set, rules, Part::test, true);
  if (windows.empty()) windows = windows_in(set, rules, Part::test, false);
  ForecastScores scores = {.forecasts = std::ssize(windows),
                           .by_step = std::vector<RivalErrors>(rules.horizon),
                           .by_column = std::vector<RivalErrors>(rules.target.size())};
  for_each_forecast(set, windows, [&](const Window& window, std::span<const Estimate> estimates) {
    const TimeSeries& series = set.series[window.series];
    const Track& track = series.tracks[window.column];
    for_each_outcome(set, rules.horizon, window, [&](Index ahead, double value) {
      const Estimate& estimate = estimates[ahead];
      const double seasonal = seasonal_value(track, window.origin, ahead, rules.season);
      const auto add = [&](RivalErrors& to, double factor) {
        to.model.add((estimate.value - value) * factor);
        to.last_value.add((track.values[window.origin - 1] - value) * factor);
        to.seasonal.add((seasonal - value) * factor);
      };
      add(scores.overall, 1 / track.scale);
      add(scores.by_step[ahead], 1 / track.scale);
      add(scores.by_column[window.column], 1);
      scores.covered += value >= estimate.low && value <= estimate.high ? 1 : 0;
    });
    // The test rows of its own training are known not to have been learnt from.
    if (!schema_.times || series.times.empty() || series.test_begin > 0 ||
        !schema_.scales.contains(series.name))
      return;
    const double time = series.times[window.origin];
    scores.learnt_from += time >= schema_.times->first && time <= schema_.times->second ? 1 : 0;
  });
  const auto share_a_track = [](const Window& one, const Window& next) {
    return one.series == next.series && one.column == next.column;
  };
  for (const std::span<const Window> own :
       windows | std::views::chunk_by(share_a_track) | std::views::take(most_traces)) {
    scores.traces.push_back(trace(set, own));
  }
  return scores;
}

}  // namespace gatework
