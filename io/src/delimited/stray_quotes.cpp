#include "delimited/stray_quotes.hpp"

#include <algorithm>

#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

constexpr std::size_t most_kept = 200;  // suspects, and sampled rows

// Enough of a cell to compare it by.
std::string beginning(std::string_view cell) {
  return std::string(unicode::trim(cell).substr(0, 64));
}

// Leaves out delimiters that a space follows, as it does a comma in prose.
std::size_t count_separators(std::string_view line, char delimiter) {
  std::size_t count = 0;
  for (auto at = line.find(delimiter); at != std::string_view::npos;
       at = line.find(delimiter, at + 1)) {
    count += line.substr(at + 1).starts_with(' ') ? 0 : 1;
  }
  return count;
}

// Whether the field splits as the rest of one row, any number of whole rows, and the start of
// another. One with a quote inside had it doubled, by a writer that knows how to quote.
bool splits_as_rows(std::string_view field, std::size_t column, std::size_t width, char delimiter) {
  std::size_t end = field.find('\n');
  if (end == std::string_view::npos || width < 2 || field.contains('"')) return false;
  for (std::size_t expected = width - 1 - column; end != std::string_view::npos;
       expected = width - 1) {
    if (count_separators(field.substr(0, end), delimiter) != expected) return false;
    field.remove_prefix(end + 1);
    end = field.find('\n');
  }
  return count_separators(field, delimiter) == column;
}

enum class Spelling { number, code, word, phrase };

Spelling spelling_of(std::string_view cell) {
  constexpr std::string_view digits = "0123456789";
  if (cell.contains(' ')) return Spelling::phrase;
  if (cell.find_first_of(digits) == std::string_view::npos) return Spelling::word;
  return cell.find_first_not_of(digits) == std::string_view::npos ? Spelling::number
                                                                  : Spelling::code;
}

}  // namespace

void StrayQuotes::add(const TableRow& row, char delimiter) {
  if (sampled_rows_ < most_kept) {
    ++sampled_rows_;
    first_cells_.insert(beginning(row.fields.front()));
    last_cells_.insert(beginning(row.fields.back()));
  }
  const std::size_t width = row.fields.size();
  for (std::size_t column = 0; column < width && suspects_.size() < most_kept; ++column) {
    const std::string_view field = row.fields[column];
    if (!splits_as_rows(field, column, width, delimiter)) continue;
    const bool in_last_column = column + 1 < width;
    const std::string_view line =
        in_last_column ? field.substr(0, field.find('\n')) : field.substr(field.rfind('\n') + 1);
    const std::string piece = beginning(in_last_column ? line.substr(line.rfind(delimiter) + 1)
                                                       : line.substr(0, line.find(delimiter)));
    // One comma between two phrases is only prose.
    if (width == 2 && delimiter == ',' && spelling_of(piece) == Spelling::phrase) continue;
    if (piece.empty() && delimiter != '\t') continue;
    suspects_.push_back({row.line, in_last_column, piece,
                         beginning(in_last_column ? row.fields.back() : row.fields.front())});
  }
}

// In a column of labels, the piece must be one of them. In one whose cells all differ, as numbers
// of rows and titles do, it need only be spelt as they are.
std::optional<std::int64_t> StrayQuotes::first_line() const {
  const auto found = std::ranges::find_if(suspects_, [this](const Suspect& suspect) {
    const std::set<std::string>& cells = suspect.in_last_column ? last_cells_ : first_cells_;
    if (suspect.piece == suspect.cell || cells.contains(suspect.piece)) return true;
    const Spelling spelling = spelling_of(suspect.piece);
    const bool cells_differ = 2 * cells.size() > sampled_rows_;
    return cells_differ && spelling != Spelling::word && spelling == spelling_of(suspect.cell);
  });
  return found == suspects_.end() ? std::nullopt : std::optional(found->line);
}

}  // namespace gatework
