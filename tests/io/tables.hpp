// Reads a whole table into memory, for comparing with what a test wrote.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/table.hpp"
#include "support/files.hpp"

namespace gatework::test {

using Strings = std::vector<std::string>;
using Rows = std::vector<Strings>;

struct WholeTable {
  Strings columns;
  Rows rows;
  std::vector<std::int64_t> lines;
  Strings faults;
  Strings warnings;
};

inline WholeTable read_table(const std::string& path, const TableOptions& options = {},
                             const Strings& expected_columns = {"text"}) {
  WholeTable table;
  const auto reader = open_table(path, options, {expected_columns});
  while (const TableRow* row = reader->next()) {
    table.rows.emplace_back(row->fields.begin(), row->fields.end());
    table.lines.push_back(row->line);
    table.faults.push_back(row->fault);
  }
  table.columns = reader->columns();
  table.warnings = reader->warnings();
  return table;
}

// Reads `contents` from a file called news.csv.
inline WholeTable parse_table(std::string_view contents, const TableOptions& options = {}) {
  ScratchFolder folder;
  return read_table(folder.write("news.csv", contents), options);
}

}  // namespace gatework::test
