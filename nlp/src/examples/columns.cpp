#include "examples/columns.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "gatework/io/number.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

using Names = std::vector<std::string>;

const Names title_names(title_columns.begin(), title_columns.end());
const Names body_names = {"text", "content", "body", "article", "statement", "tweet"};
const Names label_names(label_columns.begin(), label_columns.end());
const std::string last_label_name = "category";  // which is as often a topic

std::optional<std::size_t> find_first_of(const TableReader& table, const Names& names,
                                         Setting named_by) {
  for (const std::string& name : names) {
    if (const auto column = Header(table).find(name, named_by)) return column;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::size_t> match_columns(const ChosenColumns& given, const Names& wanted) {
  if (given.text.size() > wanted.size()) {
    throw Error(fmt::format("{}: the text is in {}, but the model reads only {}{}", given.file,
                            excerpts(given.text), excerpts(wanted),
                            advice("; choose with {}", {setting::text.name()})));
  }
  std::vector<std::size_t> places(given.text.size(), wanted.size());
  const auto match_by = [&](auto are_alike) {
    for (std::size_t from = 0; from < places.size(); ++from) {
      for (std::size_t to = 0; to < wanted.size() && places[from] == wanted.size(); ++to) {
        if (std::ranges::contains(places, to)) continue;
        if (are_alike(given.text[from], wanted[to])) places[from] = to;
      }
    }
  };
  match_by([](const auto& a, const auto& b) { return unicode::fold(a) == unicode::fold(b); });
  match_by([](const auto& a, const auto& b) { return is_title(a) == is_title(b); });
  match_by([](const auto& /*a*/, const auto& /*b*/) { return true; });
  return places;
}

ExpectedColumns expected_columns(const ReadOptions& options) {
  ExpectedColumns expected = {.names = options.text, .titles = title_names};
  if (options.text.empty()) {
    for (const Names* more : {&options.model.text, &title_names, &body_names}) {
      expected.names.append_range(*more);
    }
  }
  std::erase_if(expected.names, [](const std::string& name) {
    return parse_number<std::size_t>(name).has_value();
  });
  if (options.label.empty()) expected.labels = label_names;
  return expected;
}

std::vector<std::size_t> stand_ins(const TableReader& table, std::span<const std::size_t> chosen,
                                   std::size_t column, const ReadOptions& options) {
  const std::string name = unicode::fold(table.columns()[column]);
  const Names& names = is_title(name) ? title_names : body_names;
  if (table.naming() != TableReader::Naming::keys || !options.text.empty() ||
      !std::ranges::contains(names, name)) {
    return {column};
  }
  std::vector<std::size_t> columns;
  if (std::ranges::contains(options.model.text, name, unicode::fold)) columns.push_back(column);
  for (const std::string& other : names) {
    const auto found = Header(table).find(other, setting::text);
    if (found && (found == column || !std::ranges::contains(chosen, *found)))
      columns.push_back(*found);
  }
  return columns;
}

std::vector<std::size_t> choose_text_columns(const TableReader& table, const ReadOptions& options) {
  std::vector<std::size_t> requested;
  requested.reserve(options.text.size());
  for (const std::string& name : options.text) {
    requested.push_back(Header(table).require(name, setting::text));
  }
  if (!requested.empty()) return requested;

  std::vector<std::size_t> models;
  for (const std::string& name : options.model.text) {
    if (const auto column = Header(table).find(name, setting::text)) models.push_back(*column);
  }
  if (!models.empty() && models.size() == options.model.text.size()) return models;

  std::vector<std::size_t> usual;
  for (const Names* names : {&title_names, &body_names}) {
    if (const auto column = find_first_of(table, *names, setting::text)) usual.push_back(*column);
  }
  if (!usual.empty() || !models.empty()) return usual.size() > models.size() ? usual : models;
  if (!options.table.header && table.columns().size() == 1) return {0};
  const auto has_zero = [](const std::string& name) { return name.contains('\0'); };
  if (std::ranges::any_of(table.columns(), has_zero)) {
    Header(table).refuse("there is no text column", advice("; their zero bytes suggest {}",
                                                           {setting::encoding.with("utf-16")}));
  }
  Header(table).refuse(
      "there is no text column",
      advice("; name one with {}; pass {} if the first row is data, or {} if each line is a text",
             {setting::text.name(), setting::no_header.name(), setting::lines.name()}));
}

std::size_t choose_label_column(const TableReader& table, const ReadOptions& options) {
  if (!options.label.empty()) return Header(table).require(options.label, setting::label);
  if (!options.model.label.empty()) {
    if (const auto column = Header(table).find(options.model.label, setting::label)) return *column;
  }
  if (const auto column = find_first_of(table, label_names, setting::label)) return *column;
  if (const auto column = Header(table).find(last_label_name, setting::label)) return *column;
  if (table.naming() == TableReader::Naming::none) {
    throw Error(fmt::format(
        "{0}: this is read as one text a line, with no labels; label the whole file, as in "
        "fake={0}{1}",
        table.name(),
        advice(", or, if it is a table, name its columns with {} and {}",
               {setting::text.name(), setting::label.name()})));
  }
  Header(table).refuse(
      "there is no label column",
      advice("; name one with {}, or label whole files, as in fake=Fake.csv real=True.csv",
             {setting::label.name()}));
}

}  // namespace gatework
