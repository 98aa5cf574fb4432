// Notices a column with much more text than those that are read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gatework {

class UnreadText {
 public:
  // Only the first rows count.
  void add(std::span<const std::string> fields, std::span<const std::string_view> texts);

  [[nodiscard]] std::optional<std::size_t> column() const;

 private:
  int rows_ = 0;
  std::size_t read_bytes_ = 0;
  std::vector<std::size_t> prose_bytes_;  // of each column
};

}  // namespace gatework
