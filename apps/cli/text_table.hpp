// Numbers and tables as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gatework::cli {

// 1,234,567
std::string grouped(std::int64_t number);
// "1 row", "2,000 rows"
std::string counted(std::int64_t number, std::string_view noun);
// 97.25%
std::string percent(double share);

using TextTable = std::vector<std::vector<std::string>>;

// Prints rows in aligned columns: the first `text_columns` to the left, the rest to the right.
void print_table(const TextTable& rows, std::size_t text_columns = 1);

}  // namespace gatework::cli
