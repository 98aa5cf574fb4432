// Finds the table in a JSON object that is more than one row.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/table.hpp"

namespace gatework {

struct JsonRow {
  std::int64_t line = 0;
  std::string source;  // an object, or an array with a value for each column
  std::string fault;
};

struct JsonDocument {
  std::vector<std::string> columns;  // for rows that are arrays
  std::vector<JsonRow> rows;
  std::string problem;  // why there are none, although the object is no row
};

// `object` must be valid, and starts on `line`. Gives nothing if it is a row itself. Where the rows
// do not start on lines of their own, each has its number for a line.
std::optional<JsonDocument> find_table(std::string_view object, std::int64_t line,
                                       const ExpectedColumns& expected);

}  // namespace gatework
