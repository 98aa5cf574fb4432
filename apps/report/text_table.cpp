#include "report/text_table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"

namespace gatework::report {
namespace {

// In terminal cells, as fmt counts them when it pads.
std::size_t display_width(const std::string& text) {
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

}  // namespace

std::string grouped(std::int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string percent(double share, int decimals) {
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

void print(const TextTable& table) {
  auto [rows, text_columns] = table;
  std::vector<std::size_t> widths;
  for (auto& row : rows) {
    std::ranges::transform(row, row.begin(), printable);
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], display_width(row[at]));
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      line += at < text_columns ? fmt::format("{:<{}}  ", row[at], widths[at])
                                : fmt::format("{:>{}}  ", row[at], widths[at]);
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace gatework::report
