// Finds the parts of an .xlsx file, which is a zip archive of XML.
#pragma once

#include <map>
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
  [[nodiscard]] bool counts_days_from_1904() const { return from_1904_; }

  // The root of a part, which is empty if there is no such part. Each may be parsed once, and
  // `document` must not outlive this object.
  pugi::xml_node parse(const std::string& part, pugi::xml_document& document);

 private:
  void find_sheets();

  std::string name_;
  std::map<std::string, std::string> parts_;
  std::vector<Sheet> sheets_;
  bool from_1904_ = false;
};

}  // namespace gatework
