#include "examples/source.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "examples/columns.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "unicode.hpp"

namespace gatework {
namespace {

// The length of LABEL in LABEL=PATH, or 0. A file that really has such a name is just a file.
std::size_t label_length(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  std::error_code reported_on_opening;
  if (equals == std::string::npos || std::filesystem::exists(argument, reported_on_opening))
    return 0;
  return argument.find('/') < equals ? 0 : equals;
}

bool is_named_txt(std::filesystem::path path) {
  if (path.extension() == ".gz" || path.extension() == ".zst" || path.extension() == ".zip") {
    path = path.stem();
  }
  return path.extension() == ".txt" || path.extension() == ".TXT";
}

}  // namespace

std::string path_of_source(const std::string& argument) {
  const std::size_t length = label_length(argument);
  return argument.substr(length > 0 ? length + 1 : 0);
}

Source::Source(const std::string& argument, const ReadOptions& options, ReadPurpose purpose)
    : options_(options), expected_columns_(expected_text_columns(options)) {
  const std::string path = path_of_source(argument);
  file_label_ = unicode::trim(std::string_view(argument).substr(0, label_length(argument)));
  needs_label_column_ = purpose != ReadPurpose::predict && file_label_.empty();

  // Spreadsheets also save tables as .txt, so any sign that columns are wanted overrules the name.
  TableOptions table = options.table;
  if (is_named_txt(path) && !needs_label_column_ && options.text.empty() &&
      table.delimiter.empty()) {
    table.lines = true;
  }
  table.keep_blank_rows = purpose == ReadPurpose::predict;
  // Prediction may be answering a pipe row by row, so it waits for no more keys than it must.
  const bool wants_more = needs_label_column_ || !options.split_by.empty();
  const std::size_t least = options.text.empty() ? 1 : expected_columns_.size();
  table_ = open_table(path, table, {expected_columns_, wants_more ? SIZE_MAX : least});
  chosen_.file = table_->name();
  known_columns_ = table_->columns().size();
  if (known_columns_ == 0) return;  // an empty file
  choose_texts();
  if (needs_label_column_) choose_label();
  if (!options.split_by.empty()) {
    group_column_ = find_requested(*table_, options.split_by, "--split-by");
  }
}

const TableRow* Source::next() {
  const TableRow* row = table_->next();
  consider_new_columns();
  return row;
}

std::span<const std::string_view> Source::texts(const TableRow& row) {
  for (std::size_t index = 0; index < places_.size(); ++index) {
    const std::string_view field =
        row.fault.empty() ? unicode::trim(row.fields[text_columns_[index]]) : "";
    texts_[places_[index]] = unicode::to_nfc(field, normalised_[index]);
  }
  return texts_;
}

std::string_view Source::label(const TableRow& row) const {
  if (!needs_label_column_) return file_label_;
  const std::string_view label = unicode::trim(row.fields[label_column_]);
  if (!label.empty() && label == numbered_label_header_) {
    throw Error(fmt::format(
        "{}:{}: the label {} is also the name of its column; if the first row is data, pass "
        "--no-header",
        table_->name(), row.line, excerpt(label)));
  }
  // A program compares the answers with its own labels, spaces and all.
  return label.empty() || options_.table.memory == nullptr ? label : row.fields[label_column_];
}

std::string_view Source::group(const TableRow& row) const {
  return options_.split_by.empty() ? "" : unicode::trim(row.fields[group_column_]);
}

std::span<const Example::Field> Source::fields(const TableRow& row) {
  fields_.assign(texts_.size(), {});
  for (std::size_t index = 0; index < places_.size(); ++index) {
    fields_[places_[index]] = {chosen_.text[index], texts_[places_[index]]};
  }
  for (std::size_t column = 0; column < row.fields.size(); ++column) {
    const bool is_label = needs_label_column_ && column == label_column_;
    if (is_label || std::ranges::count(text_columns_, column) > 0) continue;
    fields_.push_back({table_->columns()[column], unicode::trim(row.fields[column])});
  }
  return fields_;
}

// A title or a body may first appear in a later JSON object.
void Source::consider_new_columns() {
  for (; known_columns_ < table_->columns().size(); ++known_columns_) {
    const std::string name = unicode::fold(table_->columns()[known_columns_]);
    const auto matches = [&](const std::string& other) { return unicode::fold(other) == name; };
    if (std::ranges::any_of(expected_columns_, matches)) choose_texts();
  }
}

// Adds to an earlier choice, but never swaps one column for another halfway through a file.
void Source::choose_texts() {
  std::vector<std::size_t> columns = choose_text_columns(*table_, options_);
  if (columns.size() <= text_columns_.size()) return;
  text_columns_ = std::move(columns);
  normalised_.resize(text_columns_.size());
  chosen_.text.clear();
  for (const std::size_t column : text_columns_) {
    chosen_.text.emplace_back(unicode::trim(table_->columns()[column]));
  }
  const DataSchema& model = options_.model;
  const auto& wanted = model.separate_columns && !model.text.empty() ? model.text : chosen_.text;
  places_ = match_columns(chosen_, wanted);
  texts_.assign(wanted.size(), {});
}

void Source::choose_label() {
  label_column_ = choose_label_column(*table_, options_);
  chosen_.label = unicode::trim(table_->columns()[label_column_]);
  if (std::ranges::count(text_columns_, label_column_) > 0) {
    throw Error(fmt::format("{}: the column {} is both text and label; check --text and --label",
                            table_->name(), excerpt(chosen_.label)));
  }
  if (options_.table.header && options_.label == std::to_string(label_column_ + 1)) {
    numbered_label_header_ = chosen_.label;
  }
}

}  // namespace gatework
