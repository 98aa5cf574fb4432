#include "report/page.hpp"

#include <random>

#include <fmt/core.h>

#include "gatework/core/replacement_file.hpp"
#include "gatework/io/printable.hpp"

namespace gatework::report {

Html facts(const std::vector<Fact>& list) {
  Fields fields;
  for (const auto& [value, meaning] : list) {
    fields.item("facts", Fields().text("value", value).text("meaning", meaning));
  }
  return render("facts", fields);
}

Html warnings(const std::vector<std::string>& list) {
  Fields fields;
  for (const std::string& text : list) fields.item("warning", Fields().text("text", text));
  return render("prose", fields);
}

Html paragraph(std::string_view text) {
  return render("prose", Fields().item("paragraph", Fields().text("text", text)));
}

Html quotation(const Passage& passage, std::string_view remark) {
  return render(
      "quotation",
      Fields().text("remark", remark).text("place", passage.place).text("text", passage.text));
}

Html listing(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  return render("prose",
                Fields().item("listing", Fields().verbatim("text", printable_lines(text))));
}

Html folded(std::string_view title, const Html& body) {
  return render("prose", Fields().item("folded", Fields().text("text", title).html("body", body)));
}

Html table(const TextTable& cells, const std::vector<std::vector<double>>& shade, bool bars) {
  Fields fields;
  for (std::size_t row = 0; row < cells.rows.size(); ++row) {
    Fields line;
    for (std::size_t column = 0; column < cells.rows[row].size(); ++column) {
      const bool is_shaded = row > 0 && row <= shade.size() && column < shade[row - 1].size();
      line.item("cells", Fields()
                             .text("text", cells.rows[row][column])
                             .flag("number", column >= cells.text_columns)
                             .flag("shaded", is_shaded)
                             .number("shade", is_shaded ? shade[row - 1][column] : 0));
    }
    fields.item(row == 0 ? "heading" : "rows", line);
  }
  return render("table", fields.flag("bars", bars));
}

Html figure(std::string_view title, const Html& body, std::string_view caption) {
  Fields fields;
  fields.text("title", title).html("body", body);
  if (!caption.empty()) fields.item("caption", Fields().text("text", caption));
  return render("figure", fields);
}

Html grid(const std::vector<Html>& cells) {
  Html body;
  for (const Html& cell : cells) body += cell;
  return render("prose", Fields().item("grid", Fields().html("body", body)));
}

Page::Page(std::string_view title, std::string_view subtitle) {
  head_.text("title", title).text("subtitle", subtitle).text("version", GATEWORK_VERSION);
}

void Page::section(std::string_view title, std::string_view introduction) {
  add(render("prose", Fields().item("heading", Fields().text("text", title))));
  if (!introduction.empty()) add(paragraph(introduction));
}

void Page::add_command(std::string_view command) {
  section("To repeat it");
  add(listing(command));
}

void Page::add_script(std::string_view asset) {
  std::random_device random;
  const std::string nonce =
      fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  head_.item("script", Fields().text("nonce", nonce).html("code", render(asset, {})));
}

std::string Page::security_policy() const { return render("policy", head_).markup(); }

std::string Page::markup() const {
  return render("page", Fields(head_).html("body", body_)).markup();
}

void Page::check_destination(const std::string& path) {
  check_replaceable(path, R"(name="generator" content="gatework")", "a page");
}

void Page::write(const std::string& path) const {
  check_destination(path);
  replace_file(path, markup());
}

}  // namespace gatework::report
