#include "forecast/windows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gatework {
namespace {

Index feature_width(const TimeSeries& series) {
  return std::ssize(series.features) / series.length();
}

// A wild held-out value must not become an infinite float.
float bounded(double value) { return static_cast<float>(std::clamp(value, -1e12, 1e12)); }

}  // namespace

std::vector<Window> windows_in(const SeriesSet& set, const ForecastRules& rules, Part part,
                               bool whole) {
  std::vector<Window> windows;
  for (std::int32_t number = 0; number < std::ssize(set.series); ++number) {
    const TimeSeries& series = set.series[number];
    const Range steps = series.steps_of(part);
    const Index last = steps.end - (whole ? rules.horizon : 1);
    for (std::int32_t column = 0; column < std::ssize(series.tracks); ++column) {
      const Track& track = series.tracks[column];
      Index next_known = 0;
      for (Index origin = std::max(steps.begin, track.first_known + rules.window); origin <= last;
           ++origin) {
        next_known = std::max(next_known, origin);
        while (next_known < steps.end && !track.is_known(next_known)) ++next_known;
        if (next_known >= std::min(origin + rules.horizon, steps.end)) continue;
        windows.emplace_back(number, column, origin, steps.end);
      }
    }
  }
  return windows;
}

std::vector<Window> mostly_known(const SeriesSet& set, std::span<const Window> windows,
                                 Range around) {
  std::vector<Window> kept;
  const Track* counted = nullptr;
  std::vector<std::int32_t> known_before;  // each step of that track
  for (const Window window : windows) {
    const Track& track = set.series[window.series].tracks[window.column];
    if (std::exchange(counted, &track) != &track) {
      known_before = {0};
      for (const double value : track.known)
        known_before.push_back(known_before.back() + (std::isnan(value) ? 0 : 1));
    }
    const Index known =
        known_before[window.origin + around.end] - known_before[window.origin + around.begin];
    if (10 * known >= 7 * around.size()) kept.push_back(window);
  }
  if (4 * kept.size() < windows.size()) kept.assign_range(windows);
  return kept;
}

std::vector<Window> thinned(std::span<const Window> windows, Index most) {
  const Index count = std::min(std::ssize(windows), most);
  std::vector<Window> kept(count);
  for (Index at = 0; at < count; ++at) kept[at] = windows[at * windows.size() / count];
  return kept;
}

Spread spread_of(const SeriesSet& set, const ForecastRules& rules, Window window) {
  const Track& track = set.series[window.series].tracks[window.column];
  Spread own =
      spread_of(std::span(track.known).subspan(window.origin - rules.window, rules.window));
  if (own.count == 0) own.mean = track.values[window.origin - 1];
  const double least = track.scale * std::max(1 - 2 * own.count / rules.window, 0.01);
  return {own.mean, std::sqrt(own.deviation * own.deviation + least * least), own.count};
}

WindowExamples::WindowExamples(const SeriesSet& set, const ForecastRules& rules,
                               std::span<const Window> windows, Index length)
    : set_(set), rules_(rules), windows_(windows), offsets_(windows.size() + 1) {
  for (Index at = 0; at < std::ssize(offsets_); ++at) offsets_[at] = at * length;
}

void WindowExamples::add_to(Digest& digest) const {
  digest.add(windows_);
  set_.add_to(digest);
}

void WindowExamples::make_targets(Window window, double mean, double unit, Room room) const {
  const Track& track = set_.series[window.series].tracks[window.column];
  const double per_unit = 1 / unit;
  const float weight = bounded(unit / track.scale);
  for (Index ahead = 0; ahead < rules_.horizon; ++ahead) {
    const Index step = window.origin + ahead;
    const bool is_there = step < window.end;
    room.targets[ahead] = is_there ? bounded((track.values[step] - mean) * per_unit) : 0;
    room.weights[ahead] = is_there && track.is_known(step) ? weight : 0;
  }
}

void WindowExamples::make_features(Window window, Matrix to) const {
  if (to.columns == 0) return;
  const float* end = set_.series[window.series].features.data() + window.origin * to.columns;
  thread_local std::vector<float> sums;
  sums.assign(to.columns, 0);
  for (const float* step = end - rules_.window * to.columns; step < end; step += to.columns) {
    for (Index at = 0; at < to.columns; ++at) sums[at] += step[at];
  }
  const float share = 1.0F / rules_.window;
  for (Index row = 0; row < to.rows; ++row) {
    const float* step = end - (to.rows - row) * to.columns;
    for (Index at = 0; at < to.columns; ++at) to.row(row)[at] = step[at] - sums[at] * share;
  }
}

// A row for each step, with the value and then the features. Zeros fill up the first patch.
void PatchExamples::make(std::int32_t example, Room room) const {
  const Window window = windows_[example];
  const TimeSeries& series = set_.series[window.series];
  const Spread spread = spread_of(set_, rules_, window);
  const Index width = 1 + feature_width(series);
  const Index padding = std::ssize(room.features) - rules_.window * width;
  std::fill_n(room.features.begin(), padding, 0.0F);
  const Matrix steps = {room.features.data() + padding, rules_.window, width, width};
  const double* values = &series.tracks[window.column].values[window.origin - rules_.window];
  const double per_unit = 1 / spread.deviation;
  for (Index step = 0; step < steps.rows; ++step) {
    *steps.row(step) = static_cast<float>((values[step] - spread.mean) * per_unit);
  }
  make_features(window, steps.column_range(1, width - 1));
  make_targets(window, spread.mean, spread.deviation, room);
}

// Solving for the weights takes the cube of the width, so that is bounded.
LagExamples::Layout::Layout(const ForecastRules& rules, Index feature_width)
    : lags(std::min(rules.window, 1500)),
      features(feature_width),
      feature_lags(std::min<Index>(
          {rules.window, std::max(2 * rules.horizon, 48), 512 / std::max<Index>(features, 1)})) {}

Index LagExamples::Layout::age_of(Index input) const {
  if (input < lags) return lags - input;
  return input + 1 == width() ? 1 : feature_lags - (input - lags) / features;
}

void LagExamples::make(std::int32_t example, Room room) const {
  const Window window = windows_[example];
  const TimeSeries& series = set_.series[window.series];
  const Track& track = series.tracks[window.column];
  const Layout layout(rules_, feature_width(series));
  const double mean = spread_of(set_, rules_, window).mean;
  const double* values = &track.values[window.origin - layout.lags];
  const double per_unit = 1 / track.scale;
  for (Index at = 0; at < layout.lags; ++at)
    room.features[at] = bounded((values[at] - mean) * per_unit);
  make_features(
      window, {&room.features[layout.lags], layout.feature_lags, layout.features, layout.features});
  room.features.back() = 1;
  make_targets(window, mean, track.scale, room);
}

}  // namespace gatework
