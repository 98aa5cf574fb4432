// Reads a sheet of a workbook as the table that it would be if it were saved as CSV.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "delimited/dialect.hpp"
#include "formats.hpp"
#include "gatework/io/limits.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "workbook/workbook_parts.hpp"

namespace gatework {
namespace {

constexpr std::int64_t last_sheet_row = 1 << 20;

// From 0, for a reference such as "AB12". It stops counting once past the limit.
std::size_t column_in(std::string_view reference) {
  std::size_t number = 0;
  for (const char letter : reference) {
    if (letter < 'A' || letter > 'Z' || number > max_columns) break;
    number = 26 * number + (letter - 'A' + 1);
  }
  return std::max<std::size_t>(number, 1) - 1;
}

class WorkbookTable final : public TableReader {
 public:
  WorkbookTable(ByteStream& bytes, const TableOptions& options, const ExpectedColumns& expected)
      : parts_(bytes),

        header_(options.header),
        keep_blank_rows_(options.keep_blank_rows) {
    name_ = bytes.name();
    const std::vector<WorkbookParts::Sheet>& sheets = parts_.sheets();
    if (sheets.empty()) return;
    const std::string& chosen = sheets[open_sheet(expected)].name;
    if (sheets.size() == 1) return;
    warnings_.push_back(
        fmt::format("{}: of its {} sheets, only {} is read; save any other as a file of its own",
                    name_, sheets.size(), excerpt(chosen)));
  }

 private:
  struct Cursor {
    pugi::xml_node row;     // the next to be read
    std::int64_t line = 0;  // of the one before
  };

  const TableRow* read() override {
    while (!std::exchange(has_row_, false)) {
      if (!read_filled_row()) return nullptr;
      has_row_ = !header_ || columns_.size() == 1 || fields_ != header_cells_;
      if (!has_row_) given_line_ = next_.line;
    }
    if (keep_blank_rows_ && given_line_ + 1 < next_.line) {
      has_row_ = true;
      row_ = {.line = ++given_line_, .is_blank = true};
      return &row_;
    }
    // A cell cannot spill as a field of CSV can, so those under no heading are only notes.
    fields_.resize(columns_.size());
    row_ = {.fields = fields_, .line = given_line_ = next_.line};
    return &row_;
  }

  // The first that has a text column, since a cover or notes may come before it; or else the first.
  std::size_t open_sheet(const ExpectedColumns& expected) {
    const std::vector<WorkbookParts::Sheet>& sheets = parts_.sheets();
    const auto is_text = [&](const std::string& name) { return expected.is_text(name); };
    for (std::size_t at = 0; at < sheets.size(); ++at) {
      find_columns(parts_.parse(sheets[at].part, at == 0 ? first_sheet_ : later_sheet_), expected);
      if (!header_ || std::ranges::any_of(columns_, is_text)) return at;
    }
    find_columns(first_sheet_.document_element(), expected);
    return 0;
  }

  void find_columns(pugi::xml_node sheet, const ExpectedColumns& expected) {
    next_ = {child_of(sheet, "sheetData").first_child()};
    columns_.clear();
    warnings_.clear();
    std::vector<std::vector<std::string>> sample;
    std::vector<Cursor> starts = {next_};
    std::size_t width = 0;
    for (std::size_t bytes = 0;
         sample.size() < most_sampled_rows && bytes < max_row_bytes && read_filled_row();
         bytes += row_bytes_) {
      sample.push_back(fields_);
      starts.push_back(next_);
      width = std::max(width, fields_.size());
    }
    if (sample.empty()) return;
    if (!header_) {
      while (columns_.size() < width) columns_.push_back(std::to_string(columns_.size() + 1));
      next_ = starts.front();
      given_line_ = starts[1].line - 1;
      return;
    }
    const std::size_t titles = count_title_rows(sample, expected);
    columns_ = header_cells_ = sample[titles];
    columns_.resize(width);
    next_ = starts[titles + 1];
    given_line_ = next_.line;
    if (titles > 0) warnings_.push_back(describe(header_after_titles));
  }

  // Reads the next row with a value into `fields_`, as far as its last value.
  bool read_filled_row() {
    fields_.clear();
    for (; fields_.empty() && !next_.row.empty(); next_.row = next_.row.next_sibling()) {
      const std::int64_t line = next_.row.attribute("r").as_llong(next_.line + 1);
      if (line <= next_.line || line > last_sheet_row) fail_as_damaged();
      next_.line = line;
      read_cells(next_.row);
    }
    return !fields_.empty();
  }

  void read_cells(pugi::xml_node row) {
    std::size_t column = 0;
    row_bytes_ = 0;
    for (pugi::xml_node cell = row.first_child(); !cell.empty();
         cell = cell.next_sibling(), ++column) {
      if (const pugi::xml_attribute reference = cell.attribute("r"))
        column = column_in(reference.value());
      std::optional<std::string> text = parts_.text_of(cell);
      if (!text || unicode::valid_prefix(*text) < text->size()) fail_as_damaged();
      row_bytes_ += text->size();
      if (text->size() > max_field_bytes) throw Error(describe(field_too_long));
      if (row_bytes_ > max_row_bytes) throw Error(describe(row_too_long));
      if (unicode::trim(*text).empty()) continue;
      if (column >= max_columns) throw Error(describe(too_many_columns));
      if (column >= fields_.size()) fields_.resize(column + 1);
      fields_[column] = std::move(*text);
    }
  }

  [[nodiscard]] std::string describe(std::string_view problem) const {
    return fmt::format("{}:{}: {}", name_, next_.line, problem);
  }

  [[noreturn]] void fail_as_damaged() const {
    throw Error(describe("the workbook is damaged here; open it and save it again"));
  }

  WorkbookParts parts_;
  pugi::xml_document first_sheet_;
  pugi::xml_document later_sheet_;
  bool header_;
  bool keep_blank_rows_;
  std::vector<std::string> header_cells_;
  Cursor next_;
  std::vector<std::string> fields_;
  std::size_t row_bytes_ = 0;
  bool has_row_ = false;         // in `fields_`, which waits for the blank ones before it
  std::int64_t given_line_ = 0;  // of the last row that was given
};

}  // namespace

Table open_workbook(ByteStream& bytes, const TableOptions& options,
                    const ExpectedColumns& expected) {
  return std::make_unique<WorkbookTable>(bytes, options, expected);
}

}  // namespace gatework
