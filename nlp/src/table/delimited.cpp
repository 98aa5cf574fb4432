// Holds the records of a delimited file to the shape of its header.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "table/dialect.hpp"
#include "table/formats.hpp"
#include "table/record.hpp"

namespace gatework {
namespace {

// Leaves out delimiters that a space follows, as it does a comma in prose.
std::size_t count_separators(std::string_view line, char delimiter) {
  std::size_t count = 0;
  for (auto at = line.find(delimiter); at != std::string::npos; at = line.find(delimiter, at + 1)) {
    count += line.substr(at + 1).starts_with(' ') ? 0 : 1;
  }
  return count;
}

// One comma is weak evidence of a row of two fields, unless a single word stands beyond it.
bool has_word_beside_comma(std::string_view field, std::size_t column) {
  const std::size_t line_end = column == 0 ? field.find('\n') : field.rfind('\n');
  const std::size_t separator =
      column == 0 ? field.rfind(',', line_end) : field.find(',', line_end);
  const auto [first, last] = std::minmax(line_end, separator);
  return field.substr(first, last - first).find(' ') == std::string::npos;
}

// Two stray quotes in one column make a well-formed field out of the rows between them. Such a
// field is the rest of one row, any number of whole rows, and the start of another.
bool holds_rows(std::string_view field, std::size_t column, std::size_t width, char delimiter) {
  std::size_t end = field.find('\n');
  if (end == std::string::npos || width < 2) return false;
  if (width == 2 && delimiter == ',' && !has_word_beside_comma(field, column)) return false;
  for (std::size_t expected = width - 1 - column; end != std::string::npos; expected = width - 1) {
    if (count_separators(field.substr(0, end), delimiter) != expected) return false;
    field.remove_prefix(end + 1);
    end = field.find('\n');
  }
  return count_separators(field, delimiter) == column;
}

class DelimitedTable final : public TableReader {
 public:
  DelimitedTable(std::unique_ptr<TextStream> text, const TableOptions& options,
                 std::span<const std::string> expected_columns)
      : text_(std::move(text)), header_(options.header) {
    const Layout layout = find_layout(*text_, options, expected_columns);
    dialect_ = layout.dialect;
    text_->stop_keeping();
    if (layout.title_rows > 0) {
      warnings_.push_back(text_->describe(
          text_->line(), "this line is read as the header, and what is above it as a title"));
    }
    if (read_record()) name_columns();
  }

  const TableRow* next() override {
    if (!std::exchange(first_row_waits_, false)) {
      do {
        if (!read_record()) return nullptr;
      } while (repeats_header());
    }
    row_ = {.line = record_.start().line, .fault = find_fault()};
    if (row_.fault.empty()) {
      row_.fields = record_.fields().first(columns_.size());
      check_for_swallowed_rows();
    }
    return &row_;
  }

  [[nodiscard]] const std::string& name() const override { return text_->name(); }

 private:
  bool read_record() {
    if (!record_.read(*text_, dialect_)) return false;
    if (record_.fault().fatal) text_->fail(record_.fault().line, record_.fault().problem);
    return true;
  }

  void name_columns() {
    const std::span<const std::string> fields = record_.fields();
    if (header_) {
      columns_.assign(fields.begin(), fields.begin() + record_.trimmed_size());
    } else {
      while (columns_.size() < fields.size()) {
        columns_.push_back(std::to_string(columns_.size() + 1));
      }
      first_row_waits_ = true;
    }
  }

  // As where files were joined with `cat`.
  [[nodiscard]] bool repeats_header() const {
    return header_ && columns_.size() > 1 &&
           std::ranges::equal(record_.fields().first(record_.trimmed_size()), columns_);
  }

  [[nodiscard]] std::string find_fault() const {
    if (!record_.fault().problem.empty()) return std::string(record_.fault().problem);
    const std::size_t size = record_.fields().size();
    const std::size_t width = columns_.size();
    if (size >= width && record_.trimmed_size() <= width) return {};
    return fmt::format(
        "this row has {} field{} where the {} has {}; put quotes around text that holds the "
        "delimiter or a line break, or check --delimiter",
        size, size == 1 ? "" : "s", header_ ? "header" : "first row", width);
  }

  // Prose can hold other delimiters in just this pattern, so only tabs make it certain.
  void check_for_swallowed_rows() {
    constexpr std::string_view problem =
        "a quote opened here encloses lines that look like rows of their own; if quotes are "
        "ordinary characters in this file, pass --no-quoting";
    if (warned_of_quotes_) return;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (!holds_rows(row_.fields[column], column, columns_.size(), dialect_.delimiter)) continue;
      if (dialect_.delimiter == '\t') text_->fail(row_.line, problem);
      warnings_.push_back(text_->describe(row_.line, problem));
      warned_of_quotes_ = true;
      return;
    }
  }

  std::unique_ptr<TextStream> text_;
  bool header_;
  Dialect dialect_;
  Record record_;
  TableRow row_;
  bool first_row_waits_ = false;
  bool warned_of_quotes_ = false;
};

}  // namespace

std::unique_ptr<TableReader> open_delimited(std::unique_ptr<TextStream> text,
                                            const TableOptions& options,
                                            std::span<const std::string> expected_columns) {
  return std::make_unique<DelimitedTable>(std::move(text), options, expected_columns);
}

}  // namespace gatework
