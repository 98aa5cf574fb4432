// Finds a table's columns by their names, regardless of case and outer spaces.
#pragma once

#include <array>
#include <optional>

#include "gatework/io/table.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {

constexpr std::array title_columns = {"title", "headline"};
constexpr std::array label_columns = {"label", "labels", "class", "target", "fake", "isfake"};
bool is_title(const std::string& column);

// A view of the names. `named_by` is the setting with which a user chooses the column.
class Header {
 public:
  Header(std::string_view file, std::span<const std::string> columns)
      : file_(file), columns_(columns) {}
  explicit Header(const TableReader& table) : Header(table.name(), table.columns()) {}

  // Throws if two columns have the name.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name, Setting named_by) const;
  // By its name, or by its number from 1.
  [[nodiscard]] std::size_t require(const std::string& name, Setting named_by) const;
  // With a message that lists the columns.
  [[noreturn]] void refuse(std::string_view problem, std::string_view remedy) const;

 private:
  std::string_view file_;
  std::span<const std::string> columns_;
};

}  // namespace gatework
