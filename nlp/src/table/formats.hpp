// The formats that open_table() chooses among.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "gatework/nlp/table.hpp"
#include "table/text_stream.hpp"

namespace gatework {

// CSV, TSV and their relatives.
std::unique_ptr<TableReader> open_delimited(std::unique_ptr<TextStream> text,
                                            const TableOptions& options,
                                            std::span<const std::string> expected_columns);

// JSON Lines, or an array of objects.
bool looks_like_json(TextStream& text);
std::unique_ptr<TableReader> open_json(std::unique_ptr<TextStream> text,
                                       const ExpectedColumns& expected);

// A row for each line, blank ones included.
std::unique_ptr<TableReader> open_lines(std::unique_ptr<TextStream> text);

// A row for each file, with the name of its top subfolder as the label.
std::unique_ptr<TableReader> open_folder(const std::string& path, const std::string& encoding);

}  // namespace gatework
