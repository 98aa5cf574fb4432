// Checks that a cell is one value. Lists and objects come as JSON, or as pandas writes them in CSV.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gatework {

// The cell must be trimmed. `is_nested` says that the file marks it as a list or an object.

// The strings of a list of strings, with spaces between them.
std::optional<std::string> words_of_list(std::string_view cell);

// Why a cell that `is_nested`, and is no list of strings, cannot be a text.
std::string describe_nested_text(std::string_view cell);

// Why the cell cannot be a label, or nothing.
std::string find_label_fault(std::string_view cell, bool is_nested);

}  // namespace gatework
