// The interval from one row of a series to the next.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "gatework/kernels/view.hpp"

namespace gatework {

// Its times are those of `Times`.
struct TimeStep {
  // `weekdays` pass over Saturday and Sunday.
  enum class Unit : std::uint8_t { rows, numbers, seconds, weekdays, months, month_ends };
  static constexpr std::array<std::string_view, 6> unit_names = {
      "rows", "numbers", "seconds", "weekdays", "months", "month_ends"};
  Unit unit = Unit::rows;
  double size = 1;

  // The usual one in some series, each a list of rising times.
  static TimeStep find(std::span<const std::vector<double>> series, bool are_dates);

  [[nodiscard]] bool is_of_dates() const { return unit >= Unit::seconds; }
  [[nodiscard]] bool passes_over(double time) const;
  // It need not be a whole number.
  [[nodiscard]] double steps_between(double earlier, double later) const;
  [[nodiscard]] double after(double time, Index steps) const;
  // The steps in a day, a week and a year, as far as those are likely seasons. The shortest is
  // first.
  [[nodiscard]] std::vector<Index> calendar_seasons() const;
  // As in "15 minutes".
  [[nodiscard]] std::string describe() const;
};

}  // namespace gatework
