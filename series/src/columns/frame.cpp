#include "gatework/series/frame.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/io/number.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/series/times.hpp"

namespace gatework {

Frame::Frame(const DataSources& sources, Request request) : request_(std::move(request)) {
  if (sources.train.empty()) throw Error("there is no file to read");
  for (const std::string& path : sources.train) read(path, Part::train, sources.options);
  for (const std::string& path : sources.valid) read(path, Part::valid, sources.options);
  for (const std::string& path : sources.test) read(path, Part::test, sources.options);
}

void Frame::read(const std::string& path, Part part, const ReadOptions& options) {
  TableOptions how = options.table;
  how.keep_blank_rows = true;  // with no time column, an empty line is a missing value
  how.skip_bad_bytes = options.skip_bad_rows;
  ExpectedColumns expected = {.names = request_.columns, .enough = SIZE_MAX, .are_requested = true};
  std::erase_if(expected.names, [](const std::string& name) {
    return name.empty() || parse_number<std::size_t>(name).has_value();
  });
  const std::unique_ptr<TableReader> table = open_table(path, how, expected);
  files_.push_back({table->name(), part, rows(), table->delimiter()});
  std::vector<Index> places;
  std::string first_fault;
  while (const TableRow* row = table->next()) {
    ++report.rows.read;
    if (!row->fault.empty()) {
      const std::string fault = fmt::format("{}:{}: {}", table->name(), row->line, row->fault);
      if (!options.skip_bad_rows) {
        throw Error(fault +
                    advice("; to leave broken rows out, pass {}", {setting::skip_bad_rows.name()}));
      }
      if (first_fault.empty()) first_fault = fault;
      ++report.rows.broken;
    } else if (places.empty() && !row->is_blank) {
      if (names_.empty()) choose_columns(*table, *row);
      places = match_columns(*table);
    }
    if (!places.empty()) add(*row, places);
  }
  if (places.empty()) throw Error(table->name() + ": there are no rows of data");
  if (!first_fault.empty()) report.warnings.push_back(first_fault + " (skipped)");
  report.warnings.append_range(table->warnings());
}

void Frame::choose_columns(const TableReader& table, const TableRow& first) {
  names_ = table.columns();
  cells_.resize(names_.size());
  std::ranges::transform(request_.columns, request_.columns.begin(), unicode::fold);
  for (std::size_t at = 0; at < names_.size(); ++at) {
    cells_[at].is_kept = request_.keeps_all ||
                         std::ranges::contains(request_.columns, unicode::fold(names_[at])) ||
                         std::ranges::contains(request_.columns, std::to_string(at + 1)) ||
                         may_hold_time(names_[at], unicode::trim(first.fields[at]));
  }
}

std::vector<Index> Frame::match_columns(const TableReader& table) {
  const bool is_as_first = table.columns() == names_;
  std::vector<Index> places(names_.size(), -1);
  for (std::size_t at = 0; at < names_.size(); ++at) {
    if (!cells_[at].is_kept) continue;
    const auto found = is_as_first ? at : Header(table).find(names_[at], setting::features);
    if (found) {
      places[at] = *found;
    } else {
      cells_[at].lacking_in = table.name();
    }
  }
  return places;
}

// A broken row counts as a blank one, so that the rows after it keep their places in time.
void Frame::add(const TableRow& row, std::span<const Index> places) {
  const bool is_blank = row.is_blank || !row.fault.empty();
  std::string composed;
  lines_.push_back(row.line);
  is_blank_.push_back(is_blank);
  for (std::size_t at = 0; at < places.size(); ++at) {
    Cells& cells = cells_[at];
    if (!cells.is_kept) continue;
    if (!is_blank && places[at] >= 0) {
      append(cells.letters, unicode::to_nfc(unicode::trim(row.fields[places[at]]), composed));
    }
    cells.starts.push_back(cells.letters.size());
  }
}

Index Frame::column(const std::string& name, Setting named_by) const {
  if (is_for_model() && named_by.field != setting::label.field && !header().find(name, named_by)) {
    header().refuse(fmt::format("the model reads {}, and there is no such column", excerpt(name)),
                    "");
  }
  const Index found = header().require(name, named_by);
  const std::string& lacking = cells_[found].lacking_in;
  if (lacking.empty()) return found;
  throw Error(fmt::format("{}: there is no column {}, which {} has", lacking,
                          excerpt(names_[found]), files_.front().name));
}

std::vector<Index> Frame::columns(std::span<const std::string> names, Setting named_by) const {
  std::vector<Index> found;
  for (const std::string& name : names) {
    const Index one = column(name, named_by);
    if (!std::ranges::contains(found, one)) found.push_back(one);
  }
  return found;
}

std::string_view Frame::cell(Index column, Index row) const {
  const Cells& cells = cells_[column];
  if (!cells.is_kept) return {};
  return {cells.letters.data() + cells.starts[row], cells.letters.data() + cells.starts[row + 1]};
}

Index Frame::file_number(Index row) const {
  return std::ranges::upper_bound(files_, row, {}, &File::first_row) - files_.begin() - 1;
}

std::string Frame::place(Index row) const {
  return fmt::format("{}:{}", file_of(row), lines_[row]);
}

void Frame::fail(Index row, std::string_view problem) const {
  throw Error(fmt::format("{}: {}", place(row), problem));
}

}  // namespace gatework
