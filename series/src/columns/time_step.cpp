#include "gatework/series/time_step.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ranges>

#include <fmt/core.h>

#include "gatework/io/number.hpp"

namespace gatework {
namespace {

using Unit = TimeStep::Unit;

constexpr double day_seconds = 86'400;
constexpr double week_seconds = 7 * day_seconds;
constexpr double year_seconds = 365.25 * day_seconds;

// A change to summer time may have moved midnight into the evening before.
Index day_number(double time) {
  const bool is_moved = std::remainder(time + 3600, day_seconds) == 0;
  return static_cast<Index>(std::floor(time / day_seconds)) + (is_moved ? 1 : 0);
}

std::chrono::year_month_day calendar_day(double time) {
  return std::chrono::sys_days(std::chrono::days(day_number(time)));
}

bool ends_month(double time) {
  return calendar_day(time + day_seconds).day() == std::chrono::day(1);
}

bool is_weekend(Index day) {
  return std::chrono::weekday(std::chrono::sys_days(std::chrono::days(day))).iso_encoding() > 5;
}

// In the unit, from some fixed time.
double coordinate(Unit unit, double time) {
  if (unit == Unit::weekdays) {
    const double since_monday = day_number(time) + 3.0;  // 1970 began on a Thursday
    const double weeks = std::floor(since_monday / 7);
    return 5 * weeks + std::min(since_monday - 7 * weeks, 4.0);
  }
  if (unit < Unit::months) return time;
  const std::chrono::year_month_day day = calendar_day(time);
  return 12.0 * static_cast<int>(day.year()) + static_cast<unsigned>(day.month());
}

// Rising.
std::vector<double> intervals_in(std::span<const std::vector<double>> series, Unit unit) {
  std::vector<double> intervals;
  for (const std::vector<double>& times : series) {
    for (const auto [one, next] : std::views::pairwise(times)) {
      intervals.push_back(coordinate(unit, next) - coordinate(unit, one));
    }
  }
  std::ranges::sort(intervals);
  return intervals;
}

// Gaps lengthen some intervals, and a clock's jitter scatters the rest about the true one.
double usual_interval(std::span<const double> intervals) {
  const double low = intervals[intervals.size() / 4];
  const auto first = std::ranges::lower_bound(intervals, 0.5 * low);
  return first[(std::ranges::upper_bound(intervals, 1.5 * low) - first - 1) / 2];
}

Unit calendar_unit(std::span<const std::vector<double>> series, std::span<const double> intervals) {
  const double usual = usual_interval(intervals);
  const auto is_multiple = [usual](double any) {
    return std::abs(std::remainder(any, usual)) <= 3600;
  };
  if (intervals.front() > 25 * day_seconds && !std::ranges::all_of(intervals, is_multiple)) {
    return std::ranges::all_of(std::views::join(series), ends_month) ? Unit::month_ends
                                                                     : Unit::months;
  }
  const auto days = series | std::views::join | std::views::transform(day_number);
  const bool skips_weekends = usual == day_seconds && intervals.back() > 2 * day_seconds &&
                              std::ranges::none_of(days, is_weekend);
  return skips_weekends ? Unit::weekdays : Unit::seconds;
}

}  // namespace

TimeStep TimeStep::find(std::span<const std::vector<double>> series, bool are_dates) {
  const std::vector<double> intervals = intervals_in(series, Unit::numbers);
  if (intervals.empty()) return {are_dates ? Unit::seconds : Unit::numbers};
  const double usual = usual_interval(intervals);
  if (!are_dates) {
    const double rounded = parse_number<double>(fmt::format("{:.7g}", usual)).value_or(usual);
    return {Unit::numbers, usual == std::round(usual) ? usual : rounded};
  }
  const Unit unit = calendar_unit(series, intervals);
  if (unit == Unit::seconds) return {unit, std::max(std::round(usual * 1e6), 1.0) / 1e6};
  return {unit, std::max(usual_interval(intervals_in(series, unit)), 1.0)};
}

bool TimeStep::passes_over(double time) const {
  return unit == Unit::weekdays && is_weekend(day_number(time));
}

double TimeStep::steps_between(double earlier, double later) const {
  return (coordinate(unit, later) - coordinate(unit, earlier)) / size;
}

double TimeStep::after(double time, Index steps) const {
  using namespace std::chrono;
  if (unit < Unit::weekdays) return time + steps * size;
  const Index today = day_number(time);
  if (unit == Unit::weekdays) {
    Index day = today;
    for (Index left = steps; left > 0;) left -= is_weekend(++day) ? 0 : 1;
    return time + (day - today) * day_seconds;
  }
  const year_month_day from = calendar_day(time);
  const year_month month = from.year() / from.month() + months(std::llround(steps * size));

  const year_month_day to =
      unit == Unit::month_ends || !(month / from.day()).ok() ? month / last : month / from.day();
  return time + (sys_days(to).time_since_epoch().count() - today) * day_seconds;
}

std::vector<Index> TimeStep::calendar_seasons() const {
  std::vector<double> periods;
  if (unit == Unit::seconds) periods = {3600, day_seconds, week_seconds, year_seconds};
  if (unit == Unit::seconds && size > 60) periods.erase(periods.begin());
  if (unit == Unit::weekdays) periods = {5, 261};
  if (unit >= Unit::months) periods = {12};
  std::vector<Index> seasons;
  for (const double period : periods) {
    if (period >= 2 * size) seasons.push_back(std::llround(period / size));
  }
  return seasons;
}

std::string TimeStep::describe() const {
  const auto in = [this](double length, std::string_view name) {
    return fmt::format("{:.10g} {}{}", size / length, name, size == length ? "" : "s");
  };
  if (unit == Unit::rows) return in(1, "row");
  if (unit == Unit::numbers) return fmt::format("{:.15g}", size);
  if (unit == Unit::weekdays) return in(1, "weekday");
  if (unit >= Unit::months) return std::fmod(size, 12) == 0 ? in(12, "year") : in(1, "month");
  for (const auto& [length, name] :
       {std::pair{week_seconds, "week"}, {day_seconds, "day"}, {3600, "hour"}, {60, "minute"}}) {
    if (std::fmod(size, length) == 0) return in(length, name);
  }
  return in(1, "second");
}

}  // namespace gatework
