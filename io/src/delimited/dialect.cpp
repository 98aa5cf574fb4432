// Reads the first rows once with each possible delimiter. A row that names an expected column
// settles both the delimiter and the header. Failing that, the delimiter is the one that splits
// the most rows alike.
#include "delimited/dialect.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "gatework/io/limits.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

struct RowShape {
  TextStream::Position start;
  std::size_t size = 0;
  std::size_t trimmed_size = 0;
  std::size_t expected_names = 0;
  bool comment = false;
};

struct Trial {
  Dialect dialect;
  TextStream::Position next;
  std::vector<RowShape> rows;
  bool ended = false;
};

// The trial that won, and which of its rows comes first in the table.
struct Verdict {
  const Trial* trial = nullptr;
  std::size_t first_row = 0;
  bool one_column = false;
};

char parse_delimiter(const std::string& given) {
  if (given == "tab" || given == "\\t") return '\t';
  if (given.size() != 1 || given.find_first_of("\"\r\n") == 0 ||
      unicode::ascii_prefix(given) == 0) {
    throw Error(fmt::format("{} takes one ASCII character or 'tab', not {}",
                            setting::delimiter.name(), excerpt(given)));
  }
  return given.front();
}

// Takes a first line such as "sep=;", by which spreadsheets declare the delimiter.
std::optional<char> take_declared_delimiter(TextStream& text) {
  const TextStream::Position start = text.position();
  const auto take = [&](char expected) { return text.take(expected); };
  std::string rest;
  if (std::ranges::all_of(std::string_view("sep="), take) && text.copy_until('\n', '\n', rest) &&
      !rest.empty() && rest.find_first_not_of(rest.front()) == std::string::npos) {
    return rest.front();
  }
  text.seek(start);
  return std::nullopt;
}

// R's write.table() puts spaces between quoted names.
bool starts_with_spaced_names(TextStream& text) {
  const std::string_view head = text.window();
  return head.starts_with('"') &&
         head.substr(std::min(head.find('"', 1), head.size())).starts_with("\" \"");
}

std::size_t count_expected(std::span<const std::string> fields, const ExpectedColumns& expected) {
  if (expected.names.empty()) return 0;
  return std::ranges::count_if(fields,
                               [&](const std::string& field) { return expected.is_text(field); });
}

void sample_row(Trial& trial, TextStream& text, const ExpectedColumns& expected) {
  if (trial.ended) return;
  text.seek(trial.next);
  Record record;
  trial.ended = !record.read(text, trial.dialect);
  if (trial.ended) return;
  trial.rows.push_back({.start = record.start(),
                        .size = record.fields().size(),
                        .trimmed_size = record.trimmed_size(),
                        .expected_names = count_expected(record.fields(), expected),
                        .comment = record.fields().front().starts_with('#')});
  trial.next = text.position();
  trial.ended = record.fault().fatal;
}

// Rows above a header must be narrower than it, so that data which happens to say "text" or
// "article" is not taken for one.
bool ends_with_header(const Trial& trial) {
  if (trial.rows.empty() || trial.rows.back().expected_names == 0) return false;
  const std::size_t width = std::max<std::size_t>(trial.rows.back().trimmed_size, 2);
  return std::all_of(trial.rows.begin(), trial.rows.end() - 1,
                     [&](const RowShape& row) { return row.comment || row.trimmed_size < width; });
}

std::optional<Verdict> judge_by_names(std::span<const Trial> trials) {
  const auto score = [](const Trial& trial) {
    if (!ends_with_header(trial)) return std::pair<std::size_t, std::size_t>();
    return std::pair(trial.rows.back().expected_names, trial.rows.back().size);
  };
  const Trial& best = *std::ranges::max_element(trials, {}, score);
  if (!ends_with_header(best)) return std::nullopt;
  return Verdict{&best, best.rows.size() - 1, best.rows.back().size == 1};
}

// The most rows that are split into the same number of fields, and that number.
std::pair<std::ptrdiff_t, std::size_t> agreement(const Trial& trial) {
  std::pair<std::ptrdiff_t, std::size_t> best;
  for (const RowShape& row : trial.rows) {
    if (row.size < 2) continue;
    best = std::max(best, {std::ranges::count(trial.rows, row.size, &RowShape::size), row.size});
  }
  return best;
}

Verdict judge_by_shape(std::span<const Trial> trials, bool header) {
  const Trial& best = *std::ranges::max_element(trials, {}, agreement);
  const bool first_is_split = !best.rows.empty() && best.rows.front().size > 1;
  if (!first_is_split && 2 * agreement(best).first <= std::ssize(best.rows)) {
    return {.trial = &best, .one_column = true};
  }
  const auto is_title = [](const RowShape& row) { return row.trimmed_size < 2; };
  const auto first = std::ranges::find_if_not(best.rows, is_title);
  if (!header || first == best.rows.end()) return {.trial = &best};
  return {&best, static_cast<std::size_t>(first - best.rows.begin())};
}

bool first_row_is_plain(std::span<const Trial> trials, bool header) {
  const auto splitting = std::ranges::count_if(trials, [](const Trial& trial) {
    return !trial.rows.empty() && trial.rows.front().trimmed_size > 1;
  });
  return splitting == 1 || (splitting == 0 && !header);
}

Verdict judge(std::vector<Trial>& trials, TextStream& text, bool header,
              const ExpectedColumns& expected) {
  for (int row = 0; row < most_sampled_rows; ++row) {
    for (Trial& trial : trials) sample_row(trial, text, expected);
    if (const auto verdict = judge_by_names(trials)) return *verdict;
    if (expected.names.empty() && first_row_is_plain(trials, header)) break;
  }
  return judge_by_shape(trials, header);
}

}  // namespace

Layout find_layout(TextStream& text, const TableOptions& options, const ExpectedColumns& expected) {
  std::optional<char> given = take_declared_delimiter(text);
  if (!options.delimiter.empty()) given = parse_delimiter(options.delimiter);

  // Ties go to the earlier delimiter, which is the rarer one in prose.
  std::string delimiters = starts_with_spaced_names(text) ? "\t|;, " : "\t|;,";
  if (given) delimiters = *given;
  std::vector<Trial> trials;
  for (const char delimiter : delimiters) {
    trials.push_back(
        {.dialect = {delimiter, options.quoting, options.escape}, .next = text.position()});
  }
  const auto [trial, first_row, one_column] =
      judge(trials, text, options.header, options.header ? expected : ExpectedColumns());
  text.seek(trial->rows.empty() ? trial->next : trial->rows[first_row].start);
  Layout layout{trial->dialect, first_row};
  if (one_column && !given) layout.dialect.delimiter = Dialect::no_delimiter;
  return layout;
}

std::size_t count_title_rows(std::span<const std::vector<std::string>> rows,
                             const ExpectedColumns& expected) {
  Trial trial;
  for (const std::vector<std::string>& row : rows) {
    // A sheet's table need not start in its first column, so only the cells with values count.
    const std::size_t filled = row.size() - std::ranges::count(row, "");
    trial.rows.push_back(
        {.size = filled, .trimmed_size = filled, .expected_names = count_expected(row, expected)});
    if (ends_with_header(trial)) return trial.rows.size() - 1;
  }
  return judge_by_shape({&trial, 1}, true).first_row;
}

// A row is also one field too long if a comma has spilled, or if it ends with a separator. So the
// names must be distinct and unlike the start of a sentence, and no column may be meant for them.
bool has_row_names(TextStream& text, Dialect dialect, std::span<const std::string> columns,
                   const ExpectedColumns& expected) {
  const TextStream::Position start = text.position();
  std::set<std::string> names;
  bool may_be_names = true;
  bool all_quoted = true;
  bool all_numbers = true;
  bool all_words = true;
  bool fills_last_column = false;
  for (Record record(columns.size() + 1);
       may_be_names && names.size() < most_sampled_rows && record.read(text, dialect);) {
    const std::string& name = record.fields().front();
    if (!record.fault().problem.empty() && record.fields().size() <= columns.size() + 1) break;
    all_quoted = all_quoted && record.starts_with_quote();
    all_numbers = all_numbers && name.find_first_not_of("0123456789") == std::string::npos;
    all_words = all_words && !name.contains(' ');
    fills_last_column = fills_last_column || record.trimmed_size() > columns.size();
    may_be_names = record.fields().size() == columns.size() + 1 && names.insert(name).second &&
                   (all_words || (all_quoted && fills_last_column));
  }
  text.seek(start);
  if (!may_be_names || names.empty()) return false;
  if (fills_last_column) return all_quoted || names.size() >= (all_numbers ? 2 : 5);
  const std::string first = unicode::fold(columns.front());
  const bool is_for_names = first.empty() || first.ends_with("id") || first == "index";
  const bool is_for_data =
      expected.is_text(first) || (expected.is_label(first) && names.size() > 5);
  return all_numbers && !is_for_names && (is_for_data || (all_quoted && !expected.is_label(first)));
}

}  // namespace gatework
