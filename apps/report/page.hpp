// A self-contained page, built from the top down.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gatework/nlp/corpus.hpp"
#include "report/html.hpp"
#include "report/text_table.hpp"

namespace gatework::report {

struct Fact {
  std::string value;
  std::string meaning;
};

Html facts(const std::vector<Fact>& list);
Html warnings(const std::vector<std::string>& list);
Html paragraph(std::string_view text);
Html quotation(const Passage& passage, std::string_view remark);
Html listing(std::string_view text);
// `shade`, if given, is from 0 to 1 for each cell below the heading. With `bars` it is the length
// of a bar behind the cell, and otherwise the strength of its colour.
Html table(const TextTable& cells, const std::vector<std::vector<double>>& shade = {},
           bool bars = false);
Html figure(std::string_view title, const Html& body, std::string_view caption = "");
// Side by side where there is room.
Html grid(const std::vector<Html>& cells);
Html folded(std::string_view title, const Html& body);

class Page {
 public:
  Page(std::string_view title, std::string_view subtitle);

  // Throws if `write` would: the path cannot be written, or holds something that is not such a
  // page.
  static void check_destination(const std::string& path);

  void section(std::string_view title, std::string_view introduction = "");
  void add(const Html& part) { body_ += part; }
  // A section with the command that wrote the page.
  void add_command(std::string_view command);
  // Lets the page run one of the assets, which is included at its end.
  void add_script(std::string_view asset);

  // What the page may load and run: nothing but its own styles and script.
  [[nodiscard]] std::string security_policy() const;
  [[nodiscard]] std::string markup() const;
  // A failure leaves what was at `path` as it was.
  void write(const std::string& path) const;

 private:
  Fields head_;
  Html body_;
};

}  // namespace gatework::report
