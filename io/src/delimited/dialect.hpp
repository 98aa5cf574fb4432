// Works out how a delimited file is laid out.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "delimited/record.hpp"
#include "gatework/io/table.hpp"
#include "gatework/io/text_stream.hpp"

namespace gatework {

constexpr std::string_view header_after_titles =
    "this line is read as the header, and what is above it as a title";

struct Layout {
  Dialect dialect;
  std::size_t title_rows = 0;
};

// Leaves `text` at the header, or at the first row if there is no header. Looks no further ahead
// than that when it is plain, so that a pipe's first rows are not held back.
Layout find_layout(TextStream& text, const TableOptions& options, const ExpectedColumns& expected);

// Of the first rows of a sheet that are not blank, how many are above the header.
std::size_t count_title_rows(std::span<const std::vector<std::string>> rows,
                             const ExpectedColumns& expected);

// Whether each row starts with a name that the header has no column for, as R writes them. `text`
// must be just after the header, and is left there.
bool has_row_names(TextStream& text, Dialect dialect, std::span<const std::string> columns,
                   const ExpectedColumns& expected);

}  // namespace gatework
