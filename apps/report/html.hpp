// Fills the Mustache templates in assets/. Text is escaped on its way in, so only a template, or
// what one has made, can ever be markup.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gatework::report {

class Fields;

class Html {
 public:
  Html() = default;

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  [[nodiscard]] const std::string& markup() const { return markup_; }

 private:
  friend Html render(std::string_view asset, const Fields& fields);

  std::string markup_;
};

// What a template's names stand for. Each of these returns the same object, for the next call.
class Fields {
 public:
  Fields& text(std::string name, std::string_view value);
  // Exactly as it is, for a form to send back or a script to read.
  Fields& verbatim(std::string name, std::string_view value);
  Fields& number(std::string name, double value);
  Fields& flag(std::string name, bool value);
  Fields& html(std::string name, const Html& value);
  // Appends an entry to a list.
  Fields& item(std::string name, Fields entry);

 private:
  friend struct TemplateData;

  std::vector<std::pair<std::string, std::string>> strings_;  // as markup
  std::vector<std::pair<std::string, bool>> flags_;
  std::vector<std::string> list_names_;  // of each of `entries_`
  std::vector<Fields> entries_;
};

// `asset` is a file's name without its extension. Any other can be included as a partial.
Html render(std::string_view asset, const Fields& fields);

}  // namespace gatework::report
