// Writes the cells of a workbook as text.
#include <charconv>
#include <chrono>
#include <cmath>
#include <set>

#include <fmt/core.h>
#include <re2/re2.h>

#include "gatework/io/number.hpp"
#include "gatework/io/unicode.hpp"
#include "workbook/workbook_parts.hpp"

namespace gatework {
namespace {

// XML cannot hold control characters, so a workbook writes them as in _x000D_.
std::string unescape(std::string_view text) {
  constexpr std::size_t escape_size = 7;
  std::string result;
  for (std::size_t at = 0; (at = text.find("_x")) != std::string_view::npos;) {
    result += text.substr(0, at);
    const std::string_view escape = text.substr(at, escape_size);
    std::uint16_t code = 0;
    const bool is_escape =
        escape.size() == escape_size && escape.ends_with('_') &&
        std::from_chars(&escape[2], &escape.back(), code, 16).ptr == &escape.back() &&
        (code < 0xD800 || code > 0xDFFF);
    text.remove_prefix(at + (is_escape ? escape_size : 1));
    if (!is_escape) code = '_';
    if (code == '\r' && text.starts_with('\n')) continue;
    char bytes[4];
    result.append(bytes, unicode::write_character(code == '\r' ? '\n' : code, bytes));
  }
  return result += text;
}

// Its runs in different fonts, without any guide to their pronunciation.
std::string string_of(pugi::xml_node item) {
  std::string text;
  for (const pugi::xml_node part : item) {
    if (local_name(part.name()) == "t") text += part.text().get();
    if (local_name(part.name()) == "r") text += child_of(part, "t").text().get();
  }
  return unescape(text);
}

// Quoted text, colours and locales aside, only a date or a time has these letters.
bool is_date_format(std::string code) {
  static const RE2 literals(R"("[^"]*"|\[[^\]]*\]|[\\_*].)");
  RE2::GlobalReplace(&code, literals, "");
  return code.find_first_of("ymdhsYMDHS") != std::string::npos;
}

bool is_built_in_date_format(int id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
         (id >= 50 && id <= 58);
}

std::string date_text(double serial, bool from_1904) {
  using namespace std::chrono;
  // Spreadsheets count a 29 February 1900, as day 60.
  const sys_days epoch = from_1904 ? 1904y / 1 / 1 : 1899y / 12 / (serial < 60 ? 31 : 30);
  const seconds since(std::llround(serial * 86'400));
  const hh_mm_ss time(since % days(1));
  std::string clock = fmt::format("{:02}:{:02}:{:02}", time.hours().count(), time.minutes().count(),
                                  time.seconds().count());
  if (serial < 1) return clock;
  const year_month_day date = epoch + floor<days>(since);
  return fmt::format("{}-{:02}-{:02}{}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     since % days(1) == 0s ? "" : " " + clock);
}

}  // namespace

void WorkbookParts::read_strings_and_styles() {
  pugi::xml_document document;
  for (const pugi::xml_node item : parse("xl/sharedStrings.xml", document)) {
    if (local_name(item.name()) == "si") shared_strings_.push_back(string_of(item));
  }
  const pugi::xml_node styles = parse("xl/styles.xml", document);
  std::set<int> date_formats;
  for (const pugi::xml_node format : child_of(styles, "numFmts")) {
    if (!is_date_format(format.attribute("formatCode").value())) continue;
    date_formats.insert(format.attribute("numFmtId").as_int());
  }
  for (const pugi::xml_node style : child_of(styles, "cellXfs")) {
    const int id = style.attribute("numFmtId").as_int();
    is_date_.push_back(is_built_in_date_format(id) || date_formats.contains(id));
  }
}

std::optional<std::string> WorkbookParts::text_of(pugi::xml_node cell) const {
  const std::string_view type = cell.attribute("t").as_string("n");
  if (type == "inlineStr") return string_of(child_of(cell, "is"));
  const pugi::xml_text value = child_of(cell, "v").text();
  if (value.empty()) {
    // Libraries store a text that starts with = as a formula, which nothing has computed.
    const pugi::xml_text formula = child_of(cell, "f").text();
    return formula.empty() || type == "str" ? "" : fmt::format("={}", formula.get());
  }
  if (type == "s") {
    const std::size_t number = value.as_ullong();
    return number < shared_strings_.size() ? std::optional(shared_strings_[number]) : std::nullopt;
  }
  if (type == "b") return value.as_bool() ? "TRUE" : "FALSE";
  return type == "n" ? number_text(value.get(), cell.attribute("s").as_uint())
                     : unescape(value.get());
}

std::string WorkbookParts::number_text(std::string_view value, std::size_t style) const {
  constexpr double last_day = 2'958'465;  // 31 December 9999
  const std::optional<double> number = parse_number<double>(value);
  if (!number) return std::string(value);
  if (style < is_date_.size() && is_date_[style] && *number >= 0 && *number <= last_day) {
    return date_text(*number, from_1904_);
  }
  const bool is_whole = value.find_first_of(".eE") == std::string_view::npos;
  return is_whole ? std::string(value) : fmt::format("{}", *number);
}

}  // namespace gatework
