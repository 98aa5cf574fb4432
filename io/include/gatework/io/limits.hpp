// The limits on a table, and the words in which each is refused.
#pragma once

#include <cstddef>
#include <string_view>

namespace gatework {

// How far a reader may look ahead for a header.
constexpr int most_sampled_rows = 20;

constexpr std::size_t max_field_bytes = std::size_t{64} << 20;
constexpr std::string_view field_too_long =
    "a field is longer than the limit of 64 MiB; shorten it, or look for an unclosed quote";

// Also for all the text that is read ahead in search of a header.
constexpr std::size_t max_row_bytes = 4 * max_field_bytes;
constexpr std::string_view row_too_long =
    "a row, or the search for the header, is past the limit of 256 MiB; check that this is a table";

constexpr std::size_t max_columns = 10'000;
constexpr std::string_view too_many_columns =
    "there are more columns than the limit of 10,000; keep only the text and the label";

constexpr int max_json_depth = 64;
constexpr std::string_view json_too_deep =
    "JSON is nested deeper than the limit of 64; keep only the text and the label";

// What must be held whole.
constexpr std::size_t max_document_bytes = max_row_bytes;
constexpr std::size_t max_document_rows = 4'000'000;
constexpr std::string_view document_too_large =
    "a JSON object that holds a whole table is past the limit of 256 MiB or 4,000,000 rows; write "
    "one object on each line, as pandas does with to_json(orient='records', lines=True)";
constexpr std::string_view workbook_too_large =
    "the workbook's sheets are past the limit of 256 MiB when unpacked; save it as CSV (UTF-8)";

constexpr int max_packing_depth = 3;
constexpr std::string_view packed_too_deep =
    "archives are nested deeper than the limit of 3; unpack them";

constexpr std::size_t max_packed_files = 1'000'000;
constexpr std::string_view too_many_packed_files =
    "the archive holds more files than the limit of 1,000,000; unpack it";

}  // namespace gatework
