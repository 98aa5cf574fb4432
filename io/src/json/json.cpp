// Cuts JSON text into its rows, and each row into fields.
#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "formats.hpp"
#include "gatework/io/json_text.hpp"
#include "gatework/io/limits.hpp"
#include "gatework/io/printable.hpp"
#include "json/json_document.hpp"
#include "keyed_table.hpp"

namespace gatework {
namespace {

using Json = nlohmann::json;  // the one that keeps keys in order searches them one by one

constexpr std::string_view whitespace = " \t\n";

std::string describe_invalid(std::string_view source) {
  return fmt::format(
      "{} is not a valid JSON object; write one object on each line, or one array of objects",
      excerpt(source));
}

// For an object that may be long, with an error at this offset.
std::string describe_error(const JsonRow& object, std::size_t offset) {
  const std::string_view source = object.source;
  if (offset == source.size()) {
    return "this is not a valid JSON object, as it is never closed; the file may be cut short";
  }
  return fmt::format("this is not a valid JSON object; it goes wrong on line {}, at {}",
                     object.line + std::ranges::count(source.substr(0, offset), '\n'),
                     excerpt(source.substr(offset)));
}

// Gives the text of one row after another.
class RowCutter {
 public:
  explicit RowCutter(TextStream& text) : text_(text) {
    text_.stop_keeping();
    text_.skip_any_of(whitespace);
    array_ = text_.take('[');
  }

  [[nodiscard]] bool is_array() const { return array_; }

  // Whether there is another.
  bool find_row() {
    if (ended_) return false;
    text_.skip_any_of(array_ ? " \t\n," : whitespace);
    if (array_ && text_.at_end()) {
      text_.fail(text_.line(), "the JSON array is never closed; the file may be cut short");
    }
    ended_ = array_ ? text_.take(']') : text_.at_end();
    if (!ended_) return true;
    text_.skip_any_of(whitespace);
    if (!text_.at_end()) text_.fail(text_.line(), "text follows the JSON array; remove it");
    return false;
  }

  // Checks the limits before the parser spends time on the row.
  JsonRow cut_row() {
    const bool may_be_document = std::exchange(is_first_, false) && !array_;
    JsonRow row = {text_.line()};
    Nesting nesting;
    std::size_t keys = 0;
    for (bool ended = false; !ended && !text_.at_end();) {
      ended = take_window(row, nesting, keys);
      if (ended && (may_be_document || spans_lines_)) ended = !goes_on(nesting, row.source);
      if (row.source.size() > max_document_bytes) text_.fail(row.line, document_too_large);
      if (nesting.string_bytes > max_field_bytes) text_.fail(row.line, field_too_long);
      if (may_be_document) continue;
      if (keys > max_columns) text_.fail(row.line, too_many_columns);
      if (row.source.size() > max_field_bytes) text_.fail(row.line, field_too_long);
    }
    row.fault = text_.take_fault();
    return row;
  }

 private:
  // Moves the text at hand to the row, and counts its keys. Returns whether the row may end there.
  bool take_window(JsonRow& row, Nesting& nesting, std::size_t& keys) {
    const std::string_view window = text_.window();
    std::size_t size = 0;
    for (const char next : window) {
      if (array_ ? nesting.is_outside() && (next == ',' || next == ']') : next == '\n') break;
      nesting.pass(next);
      if (next == ':' && nesting.depth == 1 && !nesting.in_string) ++keys;
      if (nesting.depth > max_json_depth) text_.fail(row.line, json_too_deep);
      ++size;
    }
    row.source += window.substr(0, size);
    text_.skip(size);
    return size < window.size();
  }

  // At the end of a line. An open object goes on, unless it was cut short and another starts.
  bool goes_on(const Nesting& nesting, std::string& source) {
    if (nesting.in_string || nesting.depth <= 0) return false;
    text_.take('\n');
    if (nesting.depth == 1 && !source.ends_with(':') && text_.next_is('{')) return false;
    source += '\n';
    spans_lines_ = true;
    return true;
  }

  TextStream& text_;
  bool array_ = false;
  bool is_first_ = true;
  bool spans_lines_ = false;
  bool ended_ = false;
};

class JsonTable final : public KeyedTable {
 public:
  JsonTable(std::unique_ptr<TextStream> text, Place place, const TableOptions& options,
            const ExpectedColumns& expected)
      : text_(std::move(text)), cutter_(*text_) {
    name_ = text_->name();
    if (!fetch()) return;
    if (!cutter_.is_array()) {
      unpack_document(expected);
    } else if (waiting_.front().source.starts_with('[')) {
      name_array_columns(options.header, expected);
    }
    TableRow first;
    for (std::size_t row = 0; row < most_sampled_rows && !has_enough_columns(expected); ++row) {
      if (row == waiting_.size() && !fetch()) break;
      parse(waiting_[row]);
      if (row == 0) first = row_;
    }
    // In a folder, a file that is one bad object is just a broken row.
    if (columns_.empty() && !first.fault.empty() && place == Place::alone) {
      text_->fail(first.line, first.fault);
    }
  }

 private:
  const TableRow* read() override {
    if (waiting_.empty() && !fetch()) return nullptr;
    parse(waiting_.front());
    waiting_.pop_front();
    return &row_;
  }

  // Writers often leave out keys that have no value, so the first row may not name them all.
  [[nodiscard]] bool has_enough_columns(const ExpectedColumns& expected) const {
    if (expected.names.empty()) return !columns_.empty();
    const auto is_found = [this](const std::string& name) { return has_column(name); };
    return std::cmp_greater_equal(std::ranges::count_if(expected.names, is_found), expected.enough);
  }

  bool fetch() {
    if (!cutter_.find_row()) return false;
    waiting_.push_back(cutter_.cut_row());
    return true;
  }

  // If the first object is the only one and holds a table, its rows take its place.
  void unpack_document(const ExpectedColumns& expected) {
    JsonRow& first = waiting_.front();
    first.source = to_standard_json(unicode::trim(first.source));
    if (!first.source.starts_with('{')) return;
    if (const auto error = find_json_error(first.source)) {
      first.fault = describe_error(first, *error);
      // Other lines of JSON Lines can be told from a bad one, but not from a bad object of many.
      if (first.source.contains('\n') && cutter_.find_row()) {
        text_->fail(first.line, first.fault);
      }
      return;
    }
    std::optional<JsonDocument> document = find_table(first.source, first.line, expected);
    if (!document || cutter_.find_row()) return;
    if (!first.fault.empty()) text_->fail(first.line, first.fault);
    if (!document->problem.empty()) text_->fail(first.line, document->problem);
    for (const std::string& column : document->columns) array_places_.push_back(column_of(column));
    waiting_.clear();
    std::ranges::move(document->rows, std::back_inserter(waiting_));
  }

  // Rows that are arrays have a header only if the first names a text column.
  void name_array_columns(bool may_have_header, const ExpectedColumns& expected) {
    const Json first = Json::parse(to_standard_json(waiting_.front().source), nullptr, false);
    if (!first.is_array()) return;
    const auto is_text = [&](const Json& name) {
      return expected.is_text(name.get<std::string>());
    };
    const bool is_header = may_have_header && std::ranges::all_of(first, &Json::is_string) &&
                           std::ranges::any_of(first, is_text);
    for (const Json& name : first) {
      array_places_.push_back(
          column_of(is_header ? name.get<std::string>() : std::to_string(columns_.size() + 1)));
    }
    if (is_header) waiting_.pop_front();
  }

  void parse(JsonRow& given) {
    row_ = {.line = given.line, .fault = given.fault};
    if (!row_.fault.empty()) return;
    if (given.source.size() > max_field_bytes) text_->fail(row_.line, field_too_long);
    Json value = Json::parse(given.source, nullptr, /*allow_exceptions=*/false);
    if (value.is_discarded()) {
      given.source = to_standard_json(given.source);
      value = Json::parse(given.source, nullptr, /*allow_exceptions=*/false);
    }
    if (value.is_object() || (value.is_array() && !array_places_.empty())) {
      return take_fields(value, given.source);
    }
    row_.fault = describe_invalid(given.source);
    const bool may_hide_rows = cutter_.is_array() || given.source.contains('\n');
    if (value.is_discarded() && may_hide_rows) text_->fail(row_.line, row_.fault);
  }

  void take_fields(const Json& values, const std::string& source) {
    if (values.is_array() && values.size() != array_places_.size()) {
      row_.fault = fmt::format("this row has {} values where the table has {} columns",
                               values.size(), array_places_.size());
      return;
    }
    for (std::string& field : fields_) field.clear();
    nested_.clear();
    std::size_t index = 0;
    for (auto value = values.begin(); value != values.end(); ++value) {
      if (values.is_object() && !has_column(value.key())) add_columns(source);
      fields_.resize(columns_.size());
      const std::size_t column =
          values.is_object() ? column_of(value.key()) : array_places_[index++];
      if (value->is_structured()) nested_.push_back(column);
      if (value->is_string()) {
        fields_[column] = value->get_ref<const std::string&>();
      } else if (!value->is_null()) {
        fields_[column] = value->dump();
      }
    }
    fields_.resize(columns_.size());
    row_.fields = fields_;
    row_.nested = nested_;
  }

  // Reads the row again, for the order of its keys.
  void add_columns(const std::string& source) {
    std::ignore = Json::parse(source, [this](int depth, Json::parse_event_t event, Json& key) {
      if (depth == 1 && event == Json::parse_event_t::key) column_of(key);
      return depth == 0;
    });
  }

  std::unique_ptr<TextStream> text_;
  RowCutter cutter_;
  std::deque<JsonRow> waiting_;
  std::vector<std::size_t> array_places_;  // the column of each value in a row that is an array
  std::vector<std::string> fields_;
  std::vector<std::size_t> nested_;
};

}  // namespace

Table open_json(std::unique_ptr<TextStream> text, Place place, const TableOptions& options,
                const ExpectedColumns& expected) {
  return std::make_unique<JsonTable>(std::move(text), place, options, expected);
}

}  // namespace gatework
