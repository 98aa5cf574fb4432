// Lists of words too common to be worth reading.
#pragma once

#include <string>
#include <vector>

namespace gatework {

// The list in data/stop-words.txt.
std::vector<std::string> english_stop_words();

// Reads a UTF-8 file with a word on each line. Blank lines and lines that start with # are ignored.
std::vector<std::string> read_stop_words(const std::string& path);

}  // namespace gatework
