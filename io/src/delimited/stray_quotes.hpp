// Two stray quotes in one column make a well-formed field out of the rows between them. This tells
// such a field from a text that really has line breaks.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gatework/io/table.hpp"

namespace gatework {

class StrayQuotes {
 public:
  void add(const TableRow& row, char delimiter);

  // Of the rows that were added, the first that seems to have swallowed others.
  [[nodiscard]] std::optional<std::int64_t> first_line() const;

 private:
  // A field with a row's worth of delimiters on each line. If those are rows, then `piece` is a
  // cell of the first or the last column, as `cell` is.
  struct Suspect {
    std::int64_t line = 0;
    bool in_last_column = false;
    std::string piece;
    std::string cell;
  };

  std::vector<Suspect> suspects_;
  std::size_t sampled_rows_ = 0;
  std::set<std::string> first_cells_;  // of the sampled rows
  std::set<std::string> last_cells_;
};

}  // namespace gatework
