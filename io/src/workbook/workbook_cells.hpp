// Writes the cells of a workbook as text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workbook/workbook_parts.hpp"

namespace gatework {

class WorkbookCells {
 public:
  explicit WorkbookCells(WorkbookParts& parts);

  // Numbers are in their shortest form, and dates as in ISO 8601. Gives nothing for a cell that
  // refers to a string which the workbook lacks.
  [[nodiscard]] std::optional<std::string> text_of(pugi::xml_node cell) const;

 private:
  [[nodiscard]] std::string number_text(std::string_view value, std::size_t style) const;

  std::vector<std::string> shared_strings_;
  std::vector<bool> is_date_;  // for each style
  bool from_1904_;
};

}  // namespace gatework
