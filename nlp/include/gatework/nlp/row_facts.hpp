// What is known of each row besides its tokens, and might give its label away.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/io/vocabulary.hpp"

namespace gatework {

class RowFacts {
 public:
  static constexpr int most_columns = 100;  // later ones are not looked at

  // Each list has an entry for each row, up to the last row that has the column.
  struct Column {
    std::string name;  // as it was first spelled
    bool is_text = false;
    LargeVector<float> numbers;         // a text's characters; or the value, NaN if no number
    LargeVector<float> capitals;        // of a text, as a share of the letters that have a case
    LargeVector<std::uint64_t> values;  // of another column, hashed; 0 for a blank
  };

  void add_text(std::int64_t row, std::string_view column, std::string_view text);
  void add_other(std::int64_t row, std::string_view column, std::string_view value);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::vector<Column>& columns() { return columns_; }

 private:
  Column* find(std::string_view name, bool is_text);

  std::vector<Column> columns_;
  Vocabulary spellings_;
  std::vector<int> column_of_spelling_;
};

}  // namespace gatework
