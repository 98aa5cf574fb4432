// An .xlsx file, which is a zip archive of XML: its parts, its sheets and the text of its cells.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "gatework/io/byte_stream.hpp"

namespace gatework {

// Writers differ in the prefixes that they give to names, so these look past any.
std::string_view local_name(const char* name);
pugi::xml_node child_of(pugi::xml_node parent, std::string_view name);

class WorkbookParts {
 public:
  // Reads the archive to its end.
  explicit WorkbookParts(ByteStream& bytes);

  struct Sheet {
    std::string name;
    std::string part;
  };
  // Those that are visible and hold a value, in the order of their tabs.
  [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }

  // The root of a part, which is empty if there is no such part. Each may be parsed once, and
  // `document` must not outlive this object.
  pugi::xml_node parse(const std::string& part, pugi::xml_document& document);

  // Numbers are in their shortest form, and dates as in ISO 8601. Gives nothing for a cell that
  // refers to a string which the workbook lacks.
  [[nodiscard]] std::optional<std::string> text_of(pugi::xml_node cell) const;

 private:
  void find_sheets();
  void read_strings_and_styles();
  [[nodiscard]] std::string number_text(std::string_view value, std::size_t style) const;

  std::string name_;
  std::map<std::string, std::string> parts_;
  std::vector<Sheet> sheets_;
  std::vector<std::string> shared_strings_;
  std::vector<bool> is_date_;  // for each style
  bool from_1904_ = false;
};

}  // namespace gatework
