// The times of a table's rows: finding their columns, reading them, and writing more like them.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "gatework/series/frame.hpp"

namespace gatework {

// By a column's name, or by its first cell.
bool may_hold_time(const std::string& name, std::string_view cell);

// `named` is a recipe's `time`: columns, or "none". If it is empty they are looked for, though not
// among the `taken` ones. They are one column; a date and a time of day; or a year, a month and so
// on.
std::vector<Index> choose_time_columns(const Frame& frame, std::span<const std::string> named,
                                       std::span<const Index> taken);
// As a recipe's `time` must be to choose those again.
std::vector<std::string> name_time_columns(const Frame& frame, std::span<const Index> columns);

// The end of a message about a time that cannot be used.
std::string advise_on_time(const Frame& frame);

// A date as text, or a number.
using TimeValue = std::variant<std::string, double>;
std::string text_of(const TimeValue& time);

struct TimeFormat {
  std::string pattern;  // as strftime takes it; empty if the times are plain numbers
  int decimals = 0;     // of a second
  std::string zone;     // as it was written

  [[nodiscard]] bool is_date() const { return !pattern.empty(); }
  [[nodiscard]] TimeValue write(double time) const;
};

struct Times {
  // For each row: its number, or its seconds since 1970 on the clock of the format's zone. A blank
  // row has NaN.
  std::vector<double> values;
  TimeFormat format;
};

// Throws, with its line, at a time that cannot be read. No columns give no values.
Times read_times(const Frame& frame, std::span<const Index> columns);

}  // namespace gatework
