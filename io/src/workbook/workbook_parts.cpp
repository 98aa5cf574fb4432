#include "workbook/workbook_parts.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "gatework/io/limits.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

constexpr const char* main_part = "xl/workbook.xml";
constexpr const char* sheets_folder = "xl/worksheets/";

bool is_needed(std::string_view part) {
  return part == main_part || part == "xl/_rels/workbook.xml.rels" || part == "xl/styles.xml" ||
         part == "xl/sharedStrings.xml" || part.starts_with(sheets_folder);
}

// Without parsing it: a value, an inline string or a formula ends in one of these.
bool holds_value(std::string_view sheet) {
  const auto is_in_sheet = [sheet](std::string_view end) { return sheet.contains(end); };
  return std::ranges::any_of(std::array{"/v>", ":v>", "/is>", ":is>", "/f>", ":f>"}, is_in_sheet);
}

}  // namespace

std::string_view local_name(const char* name) {
  const std::string_view whole = name;
  return whole.substr(whole.find(':') + 1);
}

pugi::xml_node child_of(pugi::xml_node parent, std::string_view name) {
  return parent.find_child(
      [name](pugi::xml_node child) { return local_name(child.name()) == name; });
}

WorkbookParts::WorkbookParts(ByteStream& bytes) : name_(bytes.name()) {
  Archive& archive = *bytes.archive();
  std::size_t size = 0;
  do {
    if (!is_needed(archive.member())) continue;
    std::string& part = parts_[archive.member()];
    size += archive.member().size();
    for (std::string_view piece; !(piece = archive.read()).empty(); part += piece) {
      size += piece.size();
      if (size > max_document_bytes) bytes.fail(workbook_too_large);
    }
  } while (archive.next_member());
  if (!parts_.contains(main_part)) bytes.fail(other_office_document);
  find_sheets();
  read_strings_and_styles();
}

pugi::xml_node WorkbookParts::parse(const std::string& part, pugi::xml_document& document) {
  const auto found = parts_.find(part);
  if (found == parts_.end()) return {};
  const pugi::xml_parse_result result =
      document.load_buffer_inplace(found->second.data(), found->second.size(),
                                   pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) {
    throw Error(fmt::format("{}: the workbook is damaged, in {} ({}); open it and save it again",
                            name_, excerpt(part), result.description()));
  }
  return document.document_element();
}

void WorkbookParts::find_sheets() {
  pugi::xml_document links;
  std::map<std::string_view, std::string> targets;
  for (const pugi::xml_node link : parse("xl/_rels/workbook.xml.rels", links)) {
    const auto target = std::filesystem::path("/xl") / link.attribute("Target").value();
    targets[link.attribute("Id").value()] = target.lexically_normal().relative_path();
  }
  std::set<std::string> filled;
  for (const auto& [part, contents] : parts_) {
    if (part.starts_with(sheets_folder) && holds_value(contents)) filled.insert(part);
  }

  pugi::xml_document main;
  const pugi::xml_node workbook = parse(main_part, main);
  from_1904_ = child_of(workbook, "workbookPr").attribute("date1904").as_bool();
  for (const pugi::xml_node sheet : child_of(workbook, "sheets")) {
    const auto is_id = [](pugi::xml_attribute any) { return local_name(any.name()) == "id"; };
    const std::string& part = targets[sheet.find_attribute(is_id).value()];
    const std::string_view state = sheet.attribute("state").as_string("visible");
    if (state == "visible" && filled.erase(part) > 0) {
      sheets_.push_back({sheet.attribute("name").value(), part});
    }
  }
}

}  // namespace gatework
