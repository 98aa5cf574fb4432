#include "columns/numbers.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <re2/re2.h>

#include "gatework/io/number.hpp"
#include "gatework/io/printable.hpp"

namespace gatework {
namespace {

// Larger ones are a program's marks for a missing value, and their squares would overflow.
constexpr double largest_number = 1e30;

std::optional<double> plain_number(std::string_view cell) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  return parse_number<double>(cell);
}

bool has_comma_thousands(std::string_view cell) {
  static const RE2 form(R"([-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?)");
  return RE2::FullMatch({cell.data(), cell.size()}, form);
}

bool suits_decimal_comma(std::string_view cell) {
  static const RE2 form(R"([-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][-+]?\d+)?)");
  return RE2::FullMatch({cell.data(), cell.size()}, form);
}

// By the first number that can be read in only one way. If all are like 1,234 or 1.234, then whole
// numbers among them suggest thousands, and semicolons between fields suggest decimal commas.
bool has_decimal_commas(const Frame& frame, Index column) {
  Index doubtful = -1;
  bool has_whole_numbers = false;
  for (Index row = 0; row < frame.rows(); ++row) {
    const std::string_view cell = frame.cell(column, row);
    if (cell.find_first_of(".,") == std::string_view::npos) {
      has_whole_numbers = has_whole_numbers || parse_number<int>(cell).value_or(0) != 0;
      continue;
    }
    const bool suits_point = plain_number(cell) || has_comma_thousands(cell);
    if (suits_point != suits_decimal_comma(cell)) return !suits_point;
    if (suits_point && doubtful < 0) doubtful = row;
  }
  if (doubtful < 0) return false;
  const bool has_commas = frame.cell(column, doubtful).contains(',');
  const char delimiter = frame.delimiter_of(doubtful);
  if (delimiter == ';' && has_commas != has_whole_numbers) return true;
  if (delimiter != ';' && (!has_commas || has_whole_numbers || delimiter == ',')) return false;
  frame.fail(
      doubtful,
      fmt::format("{} in {} may have a mark for thousands or for decimals, and no other row "
                  "shows which; save the file with commas between fields and points for decimals",
                  excerpt(frame.cell(column, doubtful)), excerpt(frame.names()[column])));
}

// Spaces and apostrophes can only mark thousands, so either other mark is then for decimals.
std::optional<double> spaced_number(std::string_view cell) {
  static const RE2 form(R"([-+]?\d{1,3}([ '\x{A0}\x{202F}\x{2019}]\d{3})+([.,]\d+)?)");
  if (!RE2::FullMatch({cell.data(), cell.size()}, form)) return std::nullopt;
  std::string plain(cell);
  std::erase_if(plain, [](char any) { return !std::string_view("-0123456789.,").contains(any); });
  std::ranges::replace(plain, ',', '.');
  return plain_number(plain);
}

std::optional<double> number_in(std::string_view cell, bool decimal_commas) {
  if (!decimal_commas && !cell.contains(',')) {
    return plain_number(cell).or_else([cell] { return spaced_number(cell); });
  }
  if (!(decimal_commas ? suits_decimal_comma(cell) : has_comma_thousands(cell))) {
    return spaced_number(cell);
  }
  std::string plain(cell);
  std::erase(plain, decimal_commas ? '.' : ',');
  std::ranges::replace(plain, ',', '.');
  return plain_number(plain);
}

}  // namespace

bool is_missing(std::string_view cell) {
  constexpr std::string_view marks[] = {"", "?", "-", ".", "None", "NaT"};
  return std::ranges::contains(marks, cell) || (cell.size() <= 4 && means_missing(cell));
}

bool holds_numbers(const Frame& frame, Index column, std::span<const Index> rows) {
  Index lead = 0;
  for (const Index row : rows) {
    const std::string_view cell = frame.cell(column, row);
    if (const std::optional<double> number = number_in(cell, false)) {
      lead += std::isnan(*number) ? 0 : 1;
    } else if (!is_missing(cell)) {
      lead += suits_decimal_comma(cell) ? 1 : -1;
    }
  }
  return lead >= 0;
}

std::vector<double> read_numbers(const Frame& frame, Index column) {
  const bool decimal_commas = has_decimal_commas(frame, column);
  std::vector<double> numbers(frame.rows());
  for (Index row = 0; row < frame.rows(); ++row) {
    const std::string_view cell = frame.cell(column, row);
    const std::optional<double> number = number_in(cell, decimal_commas);
    numbers[row] = number.value_or(NAN);
    const bool is_wrong = number ? std::abs(*number) > largest_number : !is_missing(cell);
    if (!is_wrong) continue;
    frame.fail(row, fmt::format("{} in the column {} is {}; correct it, or leave it blank",
                                excerpt(cell), excerpt(frame.names()[column]),
                                number ? "past the limit of 1e30" : "not a number"));
  }
  return numbers;
}

Spread spread_of(std::span<const double> values) {
  // Measuring from one of them keeps the digits of values that are large and close together.
  const auto known = std::ranges::find_if(values, [](double any) { return !std::isnan(any); });
  if (known == values.end()) return {};
  const double origin = *known;
  double count = 0;
  double sum = 0;
  double squares = 0;
  // NOLINTBEGIN(modernize-loop-convert): OpenMP needs the index
#pragma omp simd reduction(+ : count, sum, squares)
  for (std::size_t at = 0; at < values.size(); ++at) {
    const double offset = values[at] - origin;
    const double kept = std::isnan(offset) ? 0 : offset;
    count += std::isnan(offset) ? 0.0 : 1.0;
    sum += kept;
    squares += kept * kept;
  }
  // NOLINTEND(modernize-loop-convert)
  const double mean = sum / count;
  return {origin + mean, std::sqrt(std::max(squares / count - mean * mean, 0.0)), count};
}

}  // namespace gatework
