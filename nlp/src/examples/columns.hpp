// Picks a table's text and label columns: by the options, else the model's, else the usual names.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gatework/io/header.hpp"
#include "gatework/nlp/examples.hpp"

namespace gatework {

// The names that the text and the label may have under these options.
ExpectedColumns expected_columns(const ReadOptions& options);

// Where rows name their own fields, the columns that may hold a row's title or body, in the order
// in which to try them. Elsewhere, and for a column of any other name, it is just `column`.
std::vector<std::size_t> stand_ins(const TableReader& table, std::span<const std::size_t> chosen,
                                   std::size_t column, const ReadOptions& options);

// Which of the `wanted` columns each given one stands for: by name, else a title for a title and a
// body for a body, else in order. Throws if there are too many.
std::vector<std::size_t> match_columns(const ChosenColumns& given,
                                       const std::vector<std::string>& wanted);

// These throw, and list the table's columns, when there is no clear choice.
std::vector<std::size_t> choose_text_columns(const TableReader& table, const ReadOptions& options);
std::size_t choose_label_column(const TableReader& table, const ReadOptions& options);

}  // namespace gatework
