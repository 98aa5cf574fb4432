// Numbers and tables as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gatework::report {

// 1,234,567
std::string grouped(std::int64_t number);
// "1 row", "2,000 rows"
std::string counted(std::int64_t number, std::string_view noun);
// 97.25%
std::string percent(double share, int decimals = 2);

struct TextTable {
  std::vector<std::vector<std::string>> rows;  // the first is the heading, if it has one
  std::size_t text_columns = 1;                // these go to the left, and the rest to the right
};

// In aligned columns, on standard output. Control characters are spelled out.
void print(const TextTable& table);

}  // namespace gatework::report
