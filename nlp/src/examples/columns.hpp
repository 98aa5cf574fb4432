// Picks a table's text and label columns: by the flags, else the model's, else the usual names.
#pragma once

#include <string>
#include <vector>

#include "gatework/nlp/examples.hpp"
#include "gatework/nlp/table.hpp"

namespace gatework {

// The names that a text column may have under these options.
std::vector<std::string> expected_text_columns(const ReadOptions& options);

// Both throw, and list the table's columns, when there is no clear choice.
std::vector<std::size_t> choose_text_columns(const TableReader& table, const ReadOptions& options);
std::size_t choose_label_column(const TableReader& table, const ReadOptions& options);

}  // namespace gatework
