#include "gatework/nlp/table.hpp"

#include <filesystem>

#include "table/formats.hpp"

namespace gatework {

std::unique_ptr<TableReader> open_table(const std::string& path, const TableOptions& options,
                                        std::span<const std::string> expected_columns) {
  std::error_code reported_on_opening;
  if (path != "-" && std::filesystem::is_directory(path, reported_on_opening)) {
    return open_folder(path, options.encoding);
  }
  auto text = std::make_unique<TextStream>(path, options.encoding);
  if (options.lines) return open_lines(std::move(text));
  if (path.ends_with(".jsonl") || path.ends_with(".json") || looks_like_json(*text)) {
    return open_json(std::move(text), expected_columns);
  }
  return open_delimited(std::move(text), options, expected_columns);
}

}  // namespace gatework
