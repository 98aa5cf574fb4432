#include "forecast/season.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "columns/numbers.hpp"

namespace gatework {
namespace {

constexpr Index longest_season = 1500;

std::span<const double> training_values(const TimeSeries& series, const Track& track) {
  return std::span(track.values)
      .first(series.valid_begin)
      .subspan(std::min(track.first_known, series.valid_begin));
}

// The median of the series that have any.
Index usual_training_steps(const SeriesSet& set) {
  std::vector<Index> lengths;
  for (const TimeSeries& series : set.series) {
    for (const Track& track : series.tracks)
      lengths.push_back(std::ssize(training_values(series, track)));
  }
  std::erase(lengths, 0);
  std::ranges::sort(lengths);
  return lengths.empty() ? 0 : lengths[lengths.size() / 2];
}

// Adds the variance of x[t] - x[t - lag] for each lag. A steady trend adds nothing to that.
void add_variogram(std::span<const float> x, std::span<double> variogram) {
  for (Index lag = 1; lag < std::ssize(variogram); ++lag) {
    const Index count = std::ssize(x) - lag;
    float sum = 0;
    float squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (Index at = 0; at < count; ++at) {
      const float change = x[at + lag] - x[at];
      sum += change;
      squares += change * change;
    }
    variogram[lag] += (squares - sum * sum / count) / count;
  }
}

// Over the latest training steps of as many tracks as a fixed budget allows.
std::vector<double> variogram_of(const SeriesSet& set, Index longest_lag) {
  std::vector<double> variogram(longest_lag + 1);
  Index budget = 100'000;
  for (const TimeSeries& series : set.series) {
    for (const Track& track : series.tracks) {
      std::span<const double> values = training_values(series, track);
      values = values.last(std::min<std::size_t>(values.size(), 20'000));
      if (budget < 0) return variogram;
      const Spread spread = spread_of(values);
      if (std::ssize(values) < 2 * longest_lag || spread.deviation == 0) continue;
      std::vector<float> x;
      for (const double value : values) x.push_back((value - spread.mean) / spread.deviation);
      add_variogram(x, variogram);
      budget -= std::ssize(x);
    }
  }
  return variogram;
}

// A long season's dip is flat. Being one step out shows more at its multiples.
Index sharpened(std::span<const double> variogram, Index lag) {
  const Index reach = lag / 20;
  const Index multiples = (std::ssize(variogram) - 1) / (lag + reach);
  if (multiples < 2) return lag;
  return std::ranges::min(std::views::iota(lag - reach, lag + reach + 1), {}, [&](Index season) {
    double sum = 0;
    for (Index times = 1; times <= multiples; ++times) sum += variogram[times * season];
    return sum;
  });
}

// A season is a lag at which the series is much more like itself than at some shorter one. Its
// multiples are so too, so the first dip that is nearly the deepest is taken.
std::optional<Index> first_deep_dip(std::span<const double> variogram) {
  std::vector<double> depths(variogram.size(), 1);
  double highest = 1e-6;
  for (std::size_t lag = 1; lag < variogram.size(); ++lag) {
    depths[lag] = std::min(variogram[lag] / highest, 1.0);
    highest = std::max(highest, variogram[lag]);
    if (highest <= 1e-6) depths[lag] = 1;
  }
  const double deepest = std::ranges::min(depths);
  if (deepest > 0.7) return std::nullopt;
  const Index first =
      std::ranges::find_if(depths, [&](double any) { return any <= deepest + 0.15; }) -
      depths.begin();
  const std::span<const double> dip =
      variogram.subspan(first, std::min(first / 2 + 1, std::ssize(variogram) - first));
  return sharpened(variogram, first + (std::ranges::min_element(dip) - dip.begin()));
}

}  // namespace

Index find_season(const SeriesSet& set, TimeStep step) {
  const Index longest = std::min(usual_training_steps(set) / 2, longest_season);
  std::vector<Index> calendar = step.calendar_seasons();
  std::erase_if(calendar, [longest](Index season) { return season > longest; });
  const Index reach = std::max<Index>(400, calendar.empty() ? 0 : calendar.back() * 11 / 10);
  const std::optional<Index> dip = first_deep_dip(variogram_of(set, std::min(reach, longest)));
  if (!dip) return calendar.empty() ? 1 : calendar.front();
  // Noise moves a dip a little, and makes one multiple of a weak season deeper than the rest.
  for (const Index season : calendar) {
    if (std::abs(*dip - season) <= season / 20) return season;
  }
  for (const Index season : calendar) {
    if (*dip % season == 0 && *dip > 4 * season) return season;
  }
  return *dip;
}

Index choose_window(const SeriesSet& set, Index horizon, Index season) {
  const Index wanted = std::max(std::clamp<Index>(2 * horizon, 336, 720), season);
  const Index room = usual_training_steps(set) - horizon;
  const Index window = std::max<Index>(std::min(wanted, room / 3), 2);
  if (window >= season) return window / season * season;
  return 2 * season <= room ? season : window;
}

}  // namespace gatework
