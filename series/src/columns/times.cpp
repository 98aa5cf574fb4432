#include "gatework/series/times.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <ranges>

#include <fmt/format.h>

#include "columns/dates.hpp"
#include "columns/numbers.hpp"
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
  if (parse_number<double>(cell) && !folded.contains("date") && folded != "ds") return false;
  const auto reads = [text = std::string(cell)](const char* pattern) {
    return read_date(text, pattern).has_value();
  };
  return std::ranges::any_of(date_patterns(), reads);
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
    const std::optional<Index> clock = named("time");
    const bool has_clock =
        clock && is_date_in("", fmt::format("{} {}", frame.cell(*date, 0), frame.cell(*clock, 0)));
    return has_clock ? std::vector{*date, *clock} : std::vector{*date};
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
  return parts.size() < 2 && number ? std::vector{*number} : parts;
}

// Several columns are joined into the text that one would have had.
std::string time_text(const Frame& frame, std::span<const Index> columns, Index row) {
  std::string text(frame.cell(columns[0], row));
  if (columns.size() == 2 && frame.cell(columns[1], row).contains(':')) {
    return fmt::format("{} {}", text, frame.cell(columns[1], row));
  }
  const std::size_t parts = columns.size() > 3 ? std::size(calendar_names) : columns.size();
  for (std::size_t at = 1; at < parts; ++at) {
    text += " -- ::"[at];
    text += at < columns.size() ? frame.cell(columns[at], row) : "00";
  }
  return text;
}

struct DateReading {
  Times times;
  Index failed_row = -1;
};

DateReading read_dates(const Frame& frame, std::span<const Index> columns, const char* pattern) {
  Times times;
  WrittenDate fullest;  // a spreadsheet may leave out the time of day at midnight
  WrittenDate last;
  for (Index row = 0; row < frame.rows(); ++row) {
    times.values.push_back(NAN);
    if (frame.is_blank(row)) continue;
    const std::optional<WrittenDate> date = read_date(time_text(frame, columns, row), pattern);
    if (!date) return {.failed_row = row};
    last = *date;
    times.values.back() = last.seconds;
    times.format.decimals = std::max(times.format.decimals, last.decimals);
    if (std::string_view(last.clock).size() > std::string_view(fullest.clock).size())
      fullest = last;
  }
  for (double& time : times.values) time += last.offset;
  times.format.pattern = std::string(pattern) + fullest.clock;
  times.format.zone = last.zone;
  return {std::move(times)};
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
Times choose_reading(const Frame& frame, std::span<const Index> columns) {
  std::vector<Times> readings;
  Index furthest = 0;
  for (const char* pattern : date_patterns()) {
    DateReading reading = read_dates(frame, columns, pattern);
    furthest = std::max(furthest, reading.failed_row);
    if (reading.failed_row < 0) readings.push_back(std::move(reading.times));
  }
  if (readings.empty()) {
    frame.fail(furthest,
               fmt::format("{} is not a time{}; write it as in 2024-01-31 or 2024-01-31 15:00",
                           excerpt(time_text(frame, columns, furthest)),
                           furthest > 0 ? " like those above it" : ""));
  }
  if (readings.size() == 1) return std::move(readings[0]);
  const double ratio = unevenness(readings[0].values) / unevenness(readings[1].values);
  const bool is_same = readings[0].values[0] == readings[1].values[0];
  if (ratio > 0.5 && ratio < 2 && !is_same) {
    frame.fail(0,
               fmt::format("{} may have the day or the month first, and no row shows which; write "
                           "dates as in 2024-01-31",
                           excerpt(time_text(frame, columns, 0))));
  }
  return std::move(readings[ratio > 1 ? 1 : 0]);
}

}  // namespace

bool may_hold_time(const std::string& name, std::string_view cell) {
  return has_time_name(name) || std::ranges::contains(calendar_names, unicode::fold(name)) ||
         is_date_in(name, cell);
}

std::vector<Index> choose_time_columns(const Frame& frame, std::span<const std::string> named,
                                       std::span<const Index> taken) {
  if (named.size() == 1 && named[0] == "none") return {};
  if (!named.empty()) return frame.columns(named, setting::time);
  const std::vector<Index> found = find_time_columns(frame, taken);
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

TimeValue TimeFormat::write(double time) const {
  // Fifteen digits drop the rounding errors of a step such as 0.1.
  if (!is_date()) return parse_number<double>(fmt::format("{:.15g}", time)).value_or(time);
  const double parts = std::pow(10, decimals);
  const auto whole = static_cast<std::time_t>(std::floor(time + 0.5 / parts));
  std::tm fields = {};
  gmtime_r(&whole, &fields);
  std::string text(64, 0);
  text.resize(std::strftime(text.data(), text.size(), pattern.c_str(), &fields));
  if (decimals > 0) text += fmt::format(".{:0{}}", std::llround((time - whole) * parts), decimals);
  return text + zone;
}

Times read_times(const Frame& frame, std::span<const Index> columns) {
  if (columns.empty()) return {};
  const std::string_view first = frame.cell(columns[0], 0);
  const bool is_number = columns.size() == 1 && !is_date_in(frame.names()[columns[0]], first) &&
                         holds_numbers(frame, columns[0], std::array<Index, 1>{0}) &&
                         !first.empty();
  if (!is_number) return choose_reading(frame, columns);
  Times times = {read_numbers(frame, columns[0])};
  for (Index row = 0; row < frame.rows(); ++row) {
    if (!std::isnan(times.values[row]) || frame.is_blank(row)) continue;
    frame.fail(row, "this row has no time; give it one, or delete it");
  }
  return times;
}

}  // namespace gatework
