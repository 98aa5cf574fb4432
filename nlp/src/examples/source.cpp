#include "examples/source.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "examples/cells.hpp"
#include "examples/columns.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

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

// Addresses, hashes and lists can be long too.
bool is_prose(std::string_view field) {
  if (field.ends_with(']') || field.ends_with('}')) return false;
  return std::ranges::count(field.substr(0, 200), ' ') > 3 ||
         unicode::ascii_prefix(field) < field.size();
}

}  // namespace

std::string path_of_source(const std::string& argument) {
  const std::size_t length = label_length(argument);
  return argument.substr(length > 0 ? length + 1 : 0);
}

Source::Source(const std::string& argument, const ReadOptions& options, ReadPurpose purpose)
    : options_(options), expected_(expected_columns(options)) {
  const std::string path = path_of_source(argument);
  file_label_ = unicode::trim(std::string_view(argument).substr(0, label_length(argument)));
  needs_label_column_ = purpose != ReadPurpose::predict && file_label_.empty();

  TableOptions table = options.table;
  table.keep_blank_rows = purpose == ReadPurpose::predict;
  table.skip_bad_bytes = options.skip_bad_rows;
  // Prediction may be answering a pipe row by row, so it waits for no more keys than it must.
  if (!options.text.empty()) expected_.enough = expected_.names.size();
  if (needs_label_column_ || !options.split_by.empty()) expected_.enough = SIZE_MAX;
  expected_.are_requested =
      !options.text.empty() || (needs_label_column_ && !options.label.empty());
  expected_.needs_label =
      needs_label_column_ && (options.label.empty() || unicode::fold(options.label) == "label");
  table_ = open_table(path, table, expected_);
  chosen_.file = table_->name();
  known_columns_ = table_->columns().size();
  if (known_columns_ == 0) return;  // an empty file
  choose_texts();
  if (needs_label_column_) choose_label();
  if (!options.split_by.empty()) {
    group_column_ = Header(*table_).require(options.split_by, setting::split_by);
  }
}

const TableRow* Source::next() {
  const TableRow* row = table_->next();
  consider_new_columns();
  if (row == nullptr) return nullptr;
  broken_row_.fault = row->fault.empty() ? take_texts(*row) : row->fault;
  if (broken_row_.fault.empty() && needs_label_column_ && options_.table.memory == nullptr) {
    broken_row_.fault = find_label_fault(unicode::trim(row->fields[label_column_]),
                                         std::ranges::contains(row->nested, label_column_));
  }
  if (broken_row_.fault.empty()) {
    measure_text(*row);
    return row;
  }
  std::ranges::fill(texts_, "");
  broken_row_.line = row->line;
  return &broken_row_;
}

// Returns why it cannot, or nothing.
std::string Source::take_texts(const TableRow& row) {
  const bool has_cells =
      table_->naming() != TableReader::Naming::none && options_.table.memory == nullptr;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    std::string_view text;
    std::size_t& column = taken_columns_[index];
    for (auto next = stand_ins_[index].begin(); text.empty() && next != stand_ins_[index].end();
         ++next) {
      column = *next;
      text = unicode::trim(row.fields[column]);
    }
    std::string& storage = normalised_[index];
    if (const auto words = has_cells ? words_of_list(text) : std::nullopt) {
      std::string composed;
      texts_[places_[index]] = storage = unicode::to_nfc(*words, composed);
    } else if (std::ranges::contains(row.nested, column)) {
      return describe_nested_text(text);
    } else {
      texts_[places_[index]] = unicode::to_nfc(text, storage);
    }
  }
  return {};
}

// To notice a column with much more text than those that are read. Only the first rows count.
void Source::measure_text(const TableRow& row) {
  constexpr int most_rows = 200;
  if (measured_rows_ == most_rows) return;
  ++measured_rows_;
  for (const std::string_view text : texts_) read_bytes_ += text.size();
  prose_bytes_.resize(std::max(prose_bytes_.size(), row.fields.size()));
  for (std::size_t column = 0; column < row.fields.size(); ++column) {
    const std::string_view field = unicode::trim(row.fields[column]);
    if (is_prose(field)) prose_bytes_[column] += field.size();
  }
}

std::vector<std::string> Source::warnings() const {
  std::vector<std::string> warnings = table_->warnings();
  const std::vector<std::string>& models = options_.model.text;
  if (!options_.text.empty() || chosen_.text.empty() ||
      table_->naming() == TableReader::Naming::none)
    return warnings;
  if (chosen_.text.size() < models.size()) {
    warnings.push_back(
        fmt::format("{}: the model was trained on {}, but here the text is only {}{}", chosen_.file,
                    excerpts(models), excerpts(chosen_.text),
                    advice("; name any more with {}", {setting::text.name()})));
  }
  // A column that is read cannot be longer than all that is read.
  constexpr std::size_t much_longer = 3;  // times
  const auto longest = std::ranges::max_element(prose_bytes_);
  if (longest == prose_bytes_.end() || *longest <= much_longer * read_bytes_) return warnings;
  if (!std::ranges::equal(chosen_.text, models, {}, unicode::fold, unicode::fold)) {
    const std::size_t column = longest - prose_bytes_.begin();
    const std::string_view name = unicode::trim(table_->columns()[column]);
    const std::string both = fmt::format("{},{}", fmt::join(chosen_.text, ","),
                                         name.empty() ? std::to_string(column + 1) : name);
    warnings.push_back(
        fmt::format("{}: the column {} has much more text than {}, and is not read{}", chosen_.file,
                    excerpt(name), excerpts(chosen_.text),
                    advice("; to read it, pass {}", {setting::text.with(excerpt(both))})));
  }
  return warnings;
}

std::string_view Source::label(const TableRow& row) const {
  if (!needs_label_column_) return file_label_;
  const std::string_view label = unicode::trim(row.fields[label_column_]);
  if (!label.empty() && label == numbered_label_header_) {
    throw Error(
        fmt::format("{}:{}: the label {} is also the name of its column{}", table_->name(),
                    row.line, excerpt(label),
                    advice("; if the first row is data, pass {}", {setting::no_header.name()})));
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
    if (is_label || std::ranges::contains(taken_columns_, column)) continue;
    fields_.push_back({table_->columns()[column], unicode::trim(row.fields[column])});
  }
  return fields_;
}

// A title or a body may first appear in a later JSON object.
void Source::consider_new_columns() {
  for (; known_columns_ < table_->columns().size(); ++known_columns_) {
    if (expected_.is_text(table_->columns()[known_columns_])) choose_texts();
  }
}

// Adds to an earlier choice, but never swaps one column for another halfway through a file.
void Source::choose_texts() {
  std::vector<std::size_t> columns = choose_text_columns(*table_, options_);
  const bool has_more = columns.size() > text_columns_.size();
  if (has_more) taken_columns_ = text_columns_ = std::move(columns);
  stand_ins_.clear();
  for (const std::size_t column : text_columns_) {
    stand_ins_.push_back(stand_ins(*table_, text_columns_, column, options_));
  }
  if (!has_more) return;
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
  if (std::ranges::contains(text_columns_, label_column_)) {
    throw Error(fmt::format(
        "{}: the column {} is both text and label{}", table_->name(), excerpt(chosen_.label),
        advice("; check {} and {}", {setting::text.name(), setting::label.name()})));
  }
  if (options_.table.header && options_.label == std::to_string(label_column_ + 1)) {
    numbered_label_header_ = chosen_.label;
  }
}

}  // namespace gatework
