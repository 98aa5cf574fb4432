// Cuts JSON text into its objects, so that the parser sees one row at a time.
#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "gatework/nlp/printable.hpp"
#include "table/formats.hpp"
#include "table/limits.hpp"
#include "unicode.hpp"

namespace gatework {
namespace {

using Json = nlohmann::json;  // the one that keeps keys in order searches them one by one

constexpr std::string_view whitespace = " \t\n";

// Follows strings and brackets just far enough to tell where a row ends.
struct Nesting {
  int depth = 0;
  std::size_t keys = 0;
  bool in_string = false;
  bool escaped = false;

  [[nodiscard]] bool ends_element(char next) const {
    return !in_string && depth <= 0 && (next == ',' || next == ']');
  }

  void pass(char next) {
    if (in_string) {
      in_string = escaped || next != '"';
      escaped = !escaped && next == '\\';
    } else if (next == '"') {
      in_string = true;
    } else if (next == '{' || next == '[') {
      ++depth;
    } else if (next == '}' || next == ']') {
      --depth;
    } else if (next == ':' && depth == 1) {
      ++keys;
    }
  }
};

class JsonTable final : public TableReader {
 public:
  JsonTable(std::unique_ptr<TextStream> text, const ExpectedColumns& expected)
      : text_(std::move(text)) {
    text_->skip_any_of(whitespace);
    array_ = text_->take('[');
    find_first_columns(expected);
    text_->stop_keeping();
  }

  const TableRow* read() override { return read_row() ? &row_ : nullptr; }

  [[nodiscard]] const std::string& name() const override { return text_->name(); }

 private:
  // Writers often leave out keys that have no value, so the first row may not name them all.
  void find_first_columns(const ExpectedColumns& expected) {
    const auto is_known = [&](const std::string& name) {
      return column_numbers_.contains(unicode::fold(name));
    };
    const TextStream::Position start = text_->position();
    TableRow first;
    for (int row = 0; row < most_sampled_rows && read_row(); ++row) {
      if (row == 0) first = row_;
      const std::size_t found = std::ranges::count_if(expected.names, is_known);
      if (expected.names.empty() ? !columns_.empty() : found >= expected.enough) break;
    }
    if (columns_.empty() && !first.fault.empty()) text_->fail(first.line, first.fault);
    text_->seek(start);
  }

  bool read_row() {
    if (!find_row()) return false;
    row_ = {.line = text_->line()};
    cut_row();
    const Json object = Json::parse(source_, nullptr, /*allow_exceptions=*/false);
    if (object.is_object()) {
      take_fields(object);
    } else {
      row_.fault = fmt::format(
          "{} is not a valid JSON object; write one object on each line, or one array of objects",
          excerpt(source_));
      if (array_ && object.is_discarded()) text_->fail(row_.line, row_.fault);
    }
    return true;
  }

  bool find_row() {
    text_->skip_any_of(array_ ? " \t\n," : whitespace);
    if (!array_) return !text_->at_end();
    if (text_->at_end()) {
      text_->fail(text_->line(), "the JSON array is never closed; the file may be cut short");
    }
    if (!text_->take(']')) return true;
    text_->skip_any_of(whitespace);
    if (!text_->at_end()) text_->fail(text_->line(), "text follows the JSON array; remove it");
    return false;
  }

  // Moves the row's text to `source_`, checking the limits before the parser spends time on it.
  void cut_row() {
    source_.clear();
    Nesting nesting;
    for (bool ended = false; !ended && !text_->at_end();) {
      const std::string_view window = text_->window();
      std::size_t size = 0;
      for (const char next : window) {
        ended = array_ ? nesting.ends_element(next) : next == '\n';
        if (ended) break;
        nesting.pass(next);
        if (nesting.depth > max_json_depth) text_->fail(row_.line, json_too_deep);
        ++size;
      }
      source_ += window.substr(0, size);
      text_->skip(size);
      if (nesting.keys > max_columns) text_->fail(row_.line, too_many_columns);
      if (source_.size() > max_field_bytes) text_->fail(row_.line, field_too_long);
    }
  }

  void take_fields(const Json& object) {
    for (std::string& field : fields_) field.clear();
    for (const auto& [key, value] : object.items()) {
      const std::string name = unicode::fold(key);
      if (!column_numbers_.contains(name)) add_columns();
      const std::size_t column = column_numbers_.at(name);
      if (value.is_string()) {
        fields_[column] = value.get_ref<const std::string&>();
      } else if (!value.is_null()) {
        fields_[column] = value.dump();
      }
    }
    row_.fields = fields_;
  }

  // Reads the row again, for the order of its keys.
  void add_columns() {
    std::ignore = Json::parse(source_, [this](int depth, Json::parse_event_t event, Json& key) {
      if (depth == 1 && event == Json::parse_event_t::key) add_column(key);
      return depth == 0;
    });
  }

  void add_column(const std::string& key) {
    if (!column_numbers_.try_emplace(unicode::fold(key), columns_.size()).second) return;
    if (columns_.size() == max_columns) text_->fail(row_.line, too_many_columns);
    columns_.push_back(key);
    fields_.emplace_back();
  }

  std::unique_ptr<TextStream> text_;
  bool array_ = false;
  std::string source_;
  std::unordered_map<std::string, std::size_t> column_numbers_;
  std::vector<std::string> fields_;
  TableRow row_;
};

}  // namespace

bool looks_like_json(TextStream& text) {
  const TextStream::Position start = text.position();
  text.skip_any_of(whitespace);
  bool json = false;
  if (text.take('{') || text.take('[')) {
    text.skip_any_of(whitespace);
    json = text.window().substr(0, 1).find_first_of("\"{}[]") == 0;
  }
  text.seek(start);
  return json;
}

std::unique_ptr<TableReader> open_json(std::unique_ptr<TextStream> text,
                                       const ExpectedColumns& expected) {
  return std::make_unique<JsonTable>(std::move(text), expected);
}

}  // namespace gatework
