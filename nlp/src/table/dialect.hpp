// Works out how a delimited file is laid out.
#pragma once

#include <span>
#include <string>

#include "gatework/nlp/table.hpp"
#include "table/record.hpp"
#include "table/text_stream.hpp"

namespace gatework {

struct Layout {
  Dialect dialect;
  std::size_t title_rows = 0;
};

// Leaves `text` at the header, or at the first row if there is no header. Looks no further ahead
// than that when it is plain, so that a pipe's first rows are not held back.
Layout find_layout(TextStream& text, const TableOptions& options,
                   std::span<const std::string> expected_columns);

}  // namespace gatework
