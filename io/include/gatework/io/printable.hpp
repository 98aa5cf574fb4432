// Makes text from a file safe to show on a terminal.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace gatework {

// Spells out control characters, direction overrides and bytes that are not UTF-8: \x1b, \u202e.
std::string printable(std::string_view text);

// The same, but for a whole message: its line breaks stay.
std::string printable_lines(std::string_view text);

// For messages: printable, in single quotes, and shortened if it is long.
std::string excerpt(std::string_view text);

// For messages: the excerpts of the first few texts, separated by commas.
std::string excerpts(std::span<const std::string> texts);

}  // namespace gatework
