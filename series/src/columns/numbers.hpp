// Reads a column of numbers as people write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5.
#pragma once

#include <span>
#include <vector>

#include "gatework/series/frame.hpp"

namespace gatework {

bool is_missing(std::string_view cell);

// Whether at least as many of these rows hold a number as hold other text.
bool holds_numbers(const Frame& frame, Index column, std::span<const Index> rows);

// One for each row, with NaN for a missing value. Throws, with its line, at any other text.
std::vector<double> read_numbers(const Frame& frame, Index column);

struct Spread {
  double mean = 0;
  double deviation = 0;
  double count = 0;
};

// Of the values that are not NaN.
Spread spread_of(std::span<const double> values);

}  // namespace gatework
