#include "gatework/series/times.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <ranges>

#include <fmt/format.h>

#include "columns/dates.hpp"
#include "columns/numbers.hpp"
#include "gatework/core/examples.hpp"
#include "gatework/io/number.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

constexpr std::string_view time_names[] = {"timestamp", "datetime", "date",      "time",     "ds",
                                           "t",         "timestep", "time_step", "time_idx", "step",
                                           "frame",     "period",   "cycle"};
constexpr std::string_view calendar_names[] = {"year", "month", "day", "hour", "minute", "second"};

// A capital T is more often a temperature.
bool has_time_name(const std::string& name) {
  return name != "T" && std::ranges::contains(time_names, unicode::fold(name));
}

// A number such as 20240131 is a date only under a name that says so.
bool is_date_in(const std::string& name, std::string_view cell) {
  const std::string folded = unicode::fold(name);
  const bool may_be_number =
      has_time_name(name) || folded.contains("date") || folded == "month" || folded == "day";
  if (parse_number<double>(cell) && !may_be_number) return false;
  const auto reads = [text = std::string(cell)](const char* pattern) {
    return read_date(text, pattern).has_value();
  };
  return std::ranges::any_of(date_patterns(), reads);
}

// Several columns are joined into the text that one would have had.
std::string time_text(const Frame& frame, std::span<const Index> columns, Index row) {
  std::string text(frame.cell(columns[0], row));
  if (columns.size() == 2 && text.size() > 4) {  // a date, and a time of day or an hour
    const std::string_view clock = frame.cell(columns[1], row);
    return fmt::format("{} {}{}", text, clock, clock.contains(':') ? "" : ":00");
  }
  const std::size_t parts = columns.size() > 3 ? std::size(calendar_names) : columns.size();
  for (std::size_t at = 1; at < parts; ++at) {
    text += " -- ::"[at];
    text += at < columns.size() ? frame.cell(columns[at], row) : "00";
  }
  return text;
}

std::vector<Index> find_time_columns(const Frame& frame, std::span<const Index> taken) {
  const auto first_that = [&](auto suits) -> std::optional<Index> {
    for (const auto [column, name] : std::views::enumerate(frame.names())) {
      if (!std::ranges::contains(taken, column) && suits(name, frame.cell(column, 0)))
        return column;
    }
    return std::nullopt;
  };
  const auto named = [&](std::string_view wanted) {
    return first_that([&](const std::string& name, auto) { return unicode::fold(name) == wanted; });
  };
  std::optional<Index> date = first_that([](const std::string& name, std::string_view cell) {
    return has_time_name(name) && is_date_in(name, cell);
  });
  if (!date) date = first_that(is_date_in);
  if (date) {
    for (const char* name : {"time", "hour"}) {
      const std::vector both = {*date, named(name).value_or(*date)};
      if (both[1] != *date && is_date_in("", time_text(frame, both, 0))) return both;
    }
    return {*date};
  }
  std::vector<Index> parts;
  for (const std::string_view name : calendar_names) {
    const std::optional<Index> part = named(name);
    if (!part) break;
    parts.push_back(*part);
  }
  const std::optional<Index> number =
      first_that([](const std::string& name, std::string_view cell) {
        return has_time_name(name) && parse_number<double>(cell);
      });
  if (parts.size() >= 2) return parts;
  if (number) return {*number};
  // Passing over a time that cannot be read could turn a series back to front.
  const std::optional<Index> unread =
      first_that([](const std::string& name, std::string_view cell) {
        return has_time_name(name) && (unicode::fold(name).contains("date") ||
                                       cell.find_first_of("0123456789") != std::string_view::npos);
      });
  return parts.empty() && unread ? std::vector{*unread} : parts;
}

struct DateReading {
  Times times;
  Index failed_row = -1;
};

DateReading read_dates(const Frame& frame, std::span<const Index> columns, const char* pattern) {
  Times times;
  WrittenDate fullest;  // a spreadsheet may leave out the time of day at midnight
  WrittenDate latest = {-INFINITY};
  for (Index row = 0; row < frame.rows(); ++row) {
    times.values.push_back(NAN);
    if (frame.is_blank(row)) continue;
    const std::optional<WrittenDate> date = read_date(time_text(frame, columns, row), pattern);
    if (!date) return {.failed_row = row};
    times.values.back() = date->seconds;
    times.format.decimals = std::max(times.format.decimals, date->decimals);
    if (date->seconds > latest.seconds) latest = *date;
    if (std::strlen(date->clock) > std::strlen(fullest.clock)) fullest = *date;
  }
  for (double& time : times.values) time += latest.offset;
  times.format.pattern = std::string(pattern) + fullest.clock;
  times.format.zone = latest.zone;
  return {std::move(times)};
}

// strptime takes a year of 69 for 1969, and one of 68 for 2068.
void check_centuries(const Frame& frame, const Times& times) {
  if (!times.format.pattern.contains("%y")) return;
  for (Index row = 1; row < frame.rows(); ++row) {
    if (std::abs(times.values[row] - times.values[row - 1]) > 80 * 365 * 86'400.0) {
      frame.fail(row, "the century of this year is unclear; write years with four digits");
    }
  }
}

// The longest interval between times, over the shortest.
double unevenness(std::vector<double> times) {
  std::erase_if(times, [](double any) { return std::isnan(any); });
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());
  if (times.size() < 2) return 1;
  const auto [least, most] = std::ranges::minmax(
      times | std::views::pairwise_transform([](double one, double next) { return next - one; }));
  return most / least;
}

// Of day/month and month/day, when both read every row, the right one spaces them more evenly.
DateReading choose_reading(const Frame& frame, std::span<const Index> columns) {
  std::vector<Times> readings;
  Index furthest = 0;
  for (const char* pattern : date_patterns()) {
    DateReading reading = read_dates(frame, columns, pattern);
    furthest = std::max(furthest, reading.failed_row);
    if (reading.failed_row < 0) readings.push_back(std::move(reading.times));
  }
  if (readings.empty()) return {.failed_row = furthest};
  if (readings.size() == 1) return {std::move(readings[0])};
  const double ratio = unevenness(readings[0].values) / unevenness(readings[1].values);
  const bool is_same = readings[0].values[0] == readings[1].values[0];
  if (ratio > 0.5 && ratio < 2 && !is_same) {
    frame.fail(0,
               fmt::format("{} may have the day or the month first, and no row shows which; write "
                           "dates as in 2024-01-31",
                           excerpt(time_text(frame, columns, 0))));
  }
  return {std::move(readings[ratio > 1 ? 1 : 0])};
}

}  // namespace

bool may_hold_time(const std::string& name, std::string_view cell) {
  return has_time_name(name) || std::ranges::contains(calendar_names, unicode::fold(name)) ||
         is_date_in(name, cell);
}

std::vector<Index> choose_time_columns(const Frame& frame, std::span<const std::string> named,
                                       std::span<const Index> taken) {
  if (named.size() == 1 && named[0] == "none") return {};
  std::vector<Index> found = find_time_columns(frame, taken);
  // A later file may have another name for the time than the model's had.
  const bool is_renamed = frame.is_for_model() && !named.empty() && !found.empty() &&
                          !frame.header().find(named[0], setting::time);
  if (!named.empty() && !is_renamed) return frame.columns(named, setting::time);
  for (const Index column : found) {
    std::ignore = frame.column(frame.names()[column], setting::time);  // every file must have it
  }
  return found;
}

std::vector<std::string> name_time_columns(const Frame& frame, std::span<const Index> columns) {
  if (columns.empty()) return {"none"};
  return columns | std::views::transform([&](Index one) { return frame.names()[one]; }) |
         std::ranges::to<std::vector>();
}

std::string advise_on_time(const Frame& frame) {
  if (frame.is_for_model()) return {};
  return advice(". Or name another column with {}, or pass {} to take the rows as they come",
                {setting::time.name(), setting::time.with("none")});
}

std::string text_of(const TimeValue& time) {
  return std::visit([](const auto& any) { return fmt::to_string(any); }, time);
}

TimeValue TimeFormat::write(double time) const {
  // Fifteen digits drop the rounding errors of a step such as 0.1.
  if (!is_date()) return parse_number<double>(fmt::format("{:.15g}", time)).value_or(time);
  const double parts = std::pow(10, decimals);
  const auto whole = static_cast<std::time_t>(std::floor(time + 0.5 / parts));
  std::tm fields = {};
  gmtime_r(&whole, &fields);
  std::string text(64, 0);
  text.resize(std::strftime(text.data(), text.size(), pattern.c_str(), &fields));
  if (is_quarterly(pattern)) text += std::to_string(fields.tm_mon / 3 + 1);
  if (decimals > 0) text += fmt::format(".{:0{}}", std::llround((time - whole) * parts), decimals);
  return text + zone;
}

Times read_times(const Frame& frame, std::span<const Index> columns) {
  if (columns.empty()) return {};
  DateReading dates = choose_reading(frame, columns);
  if (dates.failed_row < 0) {
    check_centuries(frame, dates.times);
    return std::move(dates.times);
  }
  // A count may pass through some numbers that look like dates, but not through many.
  const Index failed = dates.failed_row;
  const std::vector<Index> first_rows(std::from_range,
                                      numbers_below(std::min<Index>(frame.rows(), 32)));
  if (columns.size() > 1 || failed > 31 || !holds_numbers(frame, columns[0], first_rows)) {
    frame.fail(failed,
               fmt::format("{} is not a time{}; write it as in 2024-01-31 or 2024-01-31 15:00{}",
                           excerpt(time_text(frame, columns, failed)),
                           failed > 0 ? " like those above it" : "", advise_on_time(frame)));
  }
  Times times = {read_numbers(frame, columns[0])};
  for (Index row = 0; row < frame.rows(); ++row) {
    if (!std::isnan(times.values[row]) || frame.is_blank(row)) continue;
    frame.fail(row, "this row has no time; give it one, or delete it");
  }
  return times;
}

}  // namespace gatework
