// The formats that open_table() chooses among.
#pragma once

#include <memory>
#include <string>

#include "gatework/io/byte_stream.hpp"
#include "gatework/io/table.hpp"
#include "gatework/io/text_stream.hpp"

namespace gatework {

using Table = std::unique_ptr<TableReader>;

// A file that is no table is one text a line if it stands alone, and one text if it is in a folder.
enum class Place : std::uint8_t { alone, in_folder };

// Decides what a file is, by its contents and its path.
Table open_file(std::unique_ptr<ByteStream> bytes, const std::string& path, Place place,
                const TableOptions& options, const ExpectedColumns& expected);

// CSV, TSV and their relatives.
Table open_delimited(std::unique_ptr<TextStream> text, const TableOptions& options,
                     const ExpectedColumns& expected);

// JSON Lines, an array of rows, or a document that holds a table.
Table open_json(std::unique_ptr<TextStream> text, Place place, const TableOptions& options,
                const ExpectedColumns& expected);

// The first sheet of an .xlsx file.
Table open_workbook(ByteStream& bytes, const TableOptions& options,
                    const ExpectedColumns& expected);

// A row for each line. Those that are empty at the end count only with `to_the_end`.
Table open_lines(std::unique_ptr<TextStream> text, bool to_the_end);

// One row, with all of the text.
Table open_whole_text(std::unique_ptr<TextStream> text);

// Lines with labels such as __label__fake among their words.
bool has_fasttext_label(std::string_view line);
Table open_fasttext(std::unique_ptr<TextStream> text, const TableOptions& options);

// The rows of each file. Those with no label of their own have their top subfolder's name.
Table open_folder(const std::string& path, const TableOptions& options,
                  const ExpectedColumns& expected);
// The same for an archive, or null if it holds only one file.
Table open_packed_folder(const std::string& path, const TableOptions& options,
                         const ExpectedColumns& expected);

}  // namespace gatework
