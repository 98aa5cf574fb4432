// Holds the records of a delimited file to the shape of its header.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "delimited/dialect.hpp"
#include "delimited/record.hpp"
#include "delimited/stray_quotes.hpp"
#include "formats.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

std::string describe_escaped() {
  return "this row does not split into its fields, and has a backslash before a quote or a "
         "delimiter" +
         advice("; if that is an escape, as Spark, R and MySQL write, pass {}",
                {setting::escape.name()});
}

class DelimitedTable final : public TableReader {
 public:
  DelimitedTable(std::unique_ptr<TextStream> text, const TableOptions& options,
                 const ExpectedColumns& expected)
      : text_(std::move(text)), header_(options.header), keep_blank_rows_(options.keep_blank_rows) {
    name_ = text_->name();
    const Layout layout = find_layout(*text_, options, expected);
    dialect_ = layout.dialect;
    if (layout.title_rows > 0)
      warnings_.push_back(text_->describe(text_->line(), header_after_titles));
    if (record_.read(*text_, dialect_)) name_columns(expected);
    text_->stop_keeping();
  }

  const TableRow* read() override {
    if (!std::exchange(first_row_waits_, false) && !find_row()) {
      report_stray_quotes();
      return nullptr;
    }
    row_ = {.line = record_.start().line, .is_blank = keep_blank_rows_ && record_.is_blank()};
    if (row_.is_blank) return &row_;
    row_.fault = find_fault();
    if (row_.fault.empty()) {
      row_.fields = record_.fields().subspan(row_names_, columns_.size());
      stray_quotes_.add(row_, dialect_.delimiter);
    }
    return &row_;
  }

  [[nodiscard]] char delimiter() const override { return dialect_.delimiter; }

 private:
  bool find_row() {
    while (record_.read_any(*text_, dialect_)) {
      refuse_fatal_fault();
      const bool may_be_row = columns_.size() == 1 || record_.fields().size() > 1;
      if (record_.is_blank() ? keep_blank_rows_ && may_be_row : !repeats_header()) return true;
    }
    return false;
  }

  void refuse_fatal_fault() const {
    if (!record_.fault().fatal) return;
    text_->fail(record_.fault().line,
                record_.seems_escaped() ? describe_escaped() : record_.fault().problem);
  }

  void name_columns(const ExpectedColumns& expected) {
    refuse_fatal_fault();
    const std::span<const std::string> fields = record_.fields();
    if (header_) {
      columns_.assign(fields.begin(), fields.begin() + record_.trimmed_size());
      if (const std::string fault = text_->take_fault(); !fault.empty()) {
        text_->fail(record_.start().line, fault);
      }
      const bool may_lack_a_name = !columns_.empty() && columns_.size() == fields.size() &&
                                   dialect_.delimiter != Dialect::no_delimiter;
      if (may_lack_a_name && has_row_names(*text_, dialect_, columns_, expected)) row_names_ = 1;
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

  std::string find_fault() {
    if (std::string fault = text_->take_fault(); !fault.empty()) return fault;
    const std::size_t size = record_.fields().size();
    const std::size_t width = row_names_ + columns_.size();
    const std::string& problem = record_.fault().problem;
    if (problem.empty() && size >= width && record_.trimmed_size() <= width) return {};
    if (record_.seems_escaped()) return describe_escaped();
    if (!problem.empty()) return problem;
    return fmt::format(
        "this row has {} field{} where the {} has {}; put quotes around text that holds the "
        "delimiter or a line break{}",
        size, size == 1 ? "" : "s", header_ && row_names_ == 0 ? "header" : "first row", width,
        advice(", or check {}", {setting::delimiter.name()}));
  }

  // Prose seldom holds a tab, so only there is the sign certain enough for an error.
  void report_stray_quotes() {
    const std::optional<std::int64_t> line = stray_quotes_.first_line();
    if (!line) return;
    const std::string problem =
        "a quote opened here encloses lines that look like rows of their own" +
        advice("; if they are, and quotes are ordinary characters in this file, pass {}",
               {setting::no_quoting.name()});
    if (dialect_.delimiter == '\t') text_->fail(*line, problem);
    warnings_.push_back(text_->describe(*line, problem));
  }

  std::unique_ptr<TextStream> text_;
  bool header_;
  bool keep_blank_rows_;
  Dialect dialect_;
  std::size_t row_names_ = 0;  // 1 if each row has a field before the first column
  Record record_;
  bool first_row_waits_ = false;
  StrayQuotes stray_quotes_;
};

}  // namespace

Table open_delimited(std::unique_ptr<TextStream> text, const TableOptions& options,
                     const ExpectedColumns& expected) {
  return std::make_unique<DelimitedTable>(std::move(text), options, expected);
}

}  // namespace gatework
