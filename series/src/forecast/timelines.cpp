#include "forecast/timelines.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "columns/numbers.hpp"
#include "gatework/io/printable.hpp"

namespace gatework {
namespace {

// Beyond this, the times are more likely wrong than the series sparse.
constexpr Index most_gaps_a_row = 20;

std::vector<std::string> columns_named_by(const ForecastRules& rules) {
  std::vector<std::string> names = rules.target;
  names.append_range(rules.features);
  names.append_range(rules.time);
  if (!rules.group.empty()) names.push_back(rules.group);
  return names;
}

Track track_of(std::span<const double> numbers, std::span<const Index> grid) {
  Track track;
  double last = NAN;
  for (const Index row : grid) {
    const bool is_known = row >= 0 && !std::isnan(numbers[row]);
    if (is_known) last = numbers[row];
    track.values.push_back(last);
    track.known.push_back(is_known ? last : NAN);
    track.first_known += std::isnan(last) ? 1 : 0;
  }
  return track;
}

}  // namespace

Timelines::Timelines(const DataSources& sources, const ForecastRules& rules, bool is_for_model)
    : frame_(sources, {.columns = columns_named_by(rules), .is_for_model = is_for_model}),
      targets_(frame_.columns(rules.target, setting::target)),
      features_(frame_.columns(rules.features, setting::features)),
      spare_steps_(most_gaps_a_row * frame_.rows()) {
  std::vector<Index> taken = targets_;
  if (!rules.group.empty())
    taken.push_back(group_.emplace(frame_.column(rules.group, setting::group)));
  time_columns_ = choose_time_columns(frame_, rules.time, taken);
  times_ = read_times(frame_, time_columns_);
  groups_ =
      group_rows(frame_, {.column = group_, .keeps_blank_rows = time_columns_.empty() && !group_});
  was_sorted_ = sort_by_time(groups_, times_);
  for (RowGroup& group : groups_) drop_repeats(group);
  parts_.assign(frame_.rows(), Part::test);
}

void Timelines::drop_repeats(RowGroup& group) {
  std::vector<Index> kept;
  for (const Index row : group.rows) {
    if (kept.empty() || time_of(kept.back()) != time_of(row)) {
      kept.push_back(row);
      continue;
    }
    const auto is_same = [&](Index column) {
      return frame_.cell(column, row) == frame_.cell(column, kept.back());
    };
    if (std::ranges::all_of(targets_, is_same) && std::ranges::all_of(features_, is_same)) {
      repeated_rows_.push_back(row);
      continue;
    }
    const bool may_be_summer_time = times_.format.zone.empty() &&
                                    text_of(times_.format.write(time_of(row))).contains(':') &&
                                    kept.size() > 24;
    frame_.fail(
        row,
        fmt::format("the time {} is repeated from {}, with other values; keep one row for each "
                    "time in {}{}{}{}",
                    text_of(times_.format.write(time_of(row))), frame_.place(kept.back()),
                    excerpts(name_time_columns(frame_, time_columns_)),
                    may_be_summer_time ? ", with its zone if the clocks went back" : "",
                    group_ || frame_.is_for_model()
                        ? ""
                        : advice(", or name a column of series with {}", {setting::group.name()}),
                    advise_on_time(frame_)));
  }
  group.rows = std::move(kept);
}

void Timelines::hold_out_latest(std::span<const Index> rows, const SplitOptions& fractions) {
  std::vector<double> times;
  for (const Index row : rows) {
    if (parts_[row] == Part::train) times.push_back(time_of(row));
  }
  std::ranges::sort(times);
  const Index tests = std::llround(fractions.test_fraction * times.size());
  const Index held_out = tests + std::llround(fractions.valid_fraction * times.size());
  const auto start_of_last = [&](Index count) -> double {
    return count == 0 ? INFINITY : times[std::max<Index>(std::ssize(times) - count, 0)];
  };
  for (const Index row : rows) {
    if (parts_[row] != Part::train || time_of(row) < start_of_last(held_out)) continue;
    parts_[row] = time_of(row) < start_of_last(tests) ? Part::valid : Part::test;
  }
}

void Timelines::split(const SplitOptions& fractions) {
  fractions.check();
  std::vector<Index> all;
  for (const RowGroup& group : groups_) {
    for (const Index row : group.rows) parts_[row] = frame_.part_of(row);
    if (time_columns_.empty()) hold_out_latest(group.rows, fractions);
    all.append_range(group.rows);
  }
  if (!time_columns_.empty()) hold_out_latest(all, fractions);
  for (const RowGroup& group : groups_) {
    const auto wrong =
        std::ranges::is_sorted_until(group.rows, {}, [this](Index row) { return parts_[row]; });
    if (wrong == group.rows.end()) continue;
    frame_.fail(wrong[-1], fmt::format("this held-out row comes before {} in time; validation rows "
                                       "must follow all the training "
                                       "rows, and test rows must follow both",
                                       frame_.place(*wrong)));
  }
}

TimeStep Timelines::find_step() const {
  if (time_columns_.empty()) return {};
  std::vector<std::vector<double>> series;
  for (const RowGroup& group : groups_) {
    std::vector<double>& times = series.emplace_back();
    for (const Index row : group.rows) {
      if (parts_[row] == Part::train) times.push_back(time_of(row));
    }
  }
  return TimeStep::find(series, times_.format.is_date());
}

Features Timelines::fit_features() const {
  std::vector<Index> rows;
  for (const RowGroup& group : groups_) rows.append_range(group.rows);
  std::erase_if(rows, [this](Index row) { return parts_[row] != Part::train; });
  return Features::fit(frame_, features_, rows);
}

void Timelines::name_columns(ForecastRules& rules) const {
  const auto names = std::views::transform([this](Index column) { return frame_.names()[column]; });
  rules.target.assign_range(targets_ | names);
  rules.features.assign_range(features_ | names);
  rules.time = name_time_columns(frame_, time_columns_);
  if (group_) rules.group = frame_.names()[*group_];
}

// A model's step may not be that of a later file.
void Timelines::check_step(TimeStep step) const {
  if (time_columns_.empty()) return;
  if (step.is_of_dates() != times_.format.is_date()) {
    frame_.fail(0, fmt::format("the model was trained on times that are {}, and these are not",
                               step.is_of_dates() ? "dates" : "plain numbers"));
  }
  std::optional<Index> first;
  for (const RowGroup& group : groups_) {
    for (const auto [one, next] : std::views::pairwise(group.rows)) {
      if (std::llround(step.steps_between(time_of(one), time_of(next))) <= 1) return;
      first = first.value_or(next);
    }
  }
  if (!first) return;
  frame_.fail(*first,
              fmt::format("the model takes steps of {}, and all of these rows are further apart",
                          step.describe()));
}

std::vector<Index> Timelines::grid_of(const RowGroup& group, TimeStep step) {
  if (time_columns_.empty()) return group.rows;
  std::vector<Index> grid = {group.rows.front()};
  for (const auto [one, next] : std::views::pairwise(group.rows)) {
    const double exact = step.steps_between(time_of(one), time_of(next));
    const double steps = std::round(exact);
    if (step.passes_over(time_of(next))) {
      frame_.fail(next,
                  "this row is on a weekend, and the training rows are all on weekdays; delete it");
    }
    if (steps < 1 || steps - 1 > spare_steps_) {
      frame_.fail(
          next, fmt::format(
                    "this row is {:.3g} steps of {} after {}, {}; check its time, or resample the "
                    "rows to even steps{}",
                    exact, step.describe(), frame_.place(one),
                    steps < 1 ? "which is too close"
                              : fmt::format("and gaps are past the limit of {} steps for each row",
                                            most_gaps_a_row),
                    advise_on_time(frame_)));
    }
    if (std::abs(exact - steps) > 0.1) uneven_rows_.push_back(next);
    spare_steps_ -= static_cast<Index>(steps) - 1;
    grid.resize(grid.size() + static_cast<Index>(steps) - 1, -1);
    grid.push_back(next);
  }
  return grid;
}

TimeSeries Timelines::series_of(const RowGroup& group, std::span<const Index> grid,
                                TimeStep step) const {
  const auto start_of = [&](Part part) {
    const auto is_there = [&](Index row) { return row >= 0 && parts_[row] >= part; };
    return std::ranges::find_if(grid, is_there) - grid.begin();
  };
  TimeSeries series = {.name = group.name,
                       .place = frame_.place(group.rows.back()),
                       .valid_begin = start_of(Part::valid),
                       .test_begin = start_of(Part::test)};
  if (time_columns_.empty()) return series;
  for (const Index row : grid) {
    series.times.push_back(row >= 0 ? time_of(row) : step.after(series.times.back(), 1));
  }
  return series;
}

SeriesSet Timelines::lay_out(TimeStep step, const Features& features) {
  check_step(step);
  std::vector<std::vector<double>> numbers;
  numbers.reserve(targets_.size());
  for (const Index column : targets_) numbers.push_back(read_numbers(frame_, column));
  const EncodedFeatures encoded(frame_, features);
  SeriesSet set = {
      .format = times_.format, .missing_values = encoded.missing(), .was_sorted = was_sorted_};
  for (const RowGroup& group : groups_) {
    const std::vector<Index> grid = grid_of(group, step);
    const Index gaps = std::ssize(grid) - std::ssize(group.rows);
    TimeSeries& series = set.series.emplace_back(series_of(group, grid, step));
    for (const std::vector<double>& column : numbers) {
      const Track& track = series.tracks.emplace_back(track_of(column, grid));
      set.missing_values +=
          std::ranges::count_if(track.known, [](double any) { return std::isnan(any); }) - gaps;
    }
    encoded.append_series(grid, series.features);
    set.missing_steps += gaps;
  }
  set.report = frame_.report;
  const auto warn = [&](std::span<const Index> rows, std::string_view what) {
    if (rows.empty()) return;
    set.report.warnings.push_back(
        fmt::format("{}: {} (rows like it: {})", frame_.place(rows[0]), what, rows.size()));
  };
  warn(repeated_rows_, "this row repeats the time and the values of another, and is left out");
  warn(uneven_rows_, "this time lies between two steps, and counts as the nearer");
  return set;
}

}  // namespace gatework
