#include "report/page.hpp"

#include <fstream>

#include <fmt/core.h>

#include "gatework/core/replacement_file.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"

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
  return render("prose", Fields().item("listing", Fields().lines("text", text)));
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

void Page::check_destination(const std::string& path) {
  const ReplacementFile trial(path);
  std::string start(256, 0);
  if (std::ifstream(path).read(start.data(), std::ssize(start)).gcount() > 0 &&
      start.find(R"(name="generator" content="gatework")") == std::string::npos) {
    throw Error(fmt::format(
        "{} exists and is not a page of gatework's; choose another name, or remove it first",
        printable(path)));
  }
}

void Page::write(const std::string& path) const {
  check_destination(path);
  const Html page = render("page", Fields(head_).html("body", body_));
  ReplacementFile file(path);
  file.write(std::as_bytes(std::span(page.markup())));
  file.commit();
}

}  // namespace gatework::report
