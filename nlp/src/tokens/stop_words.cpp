#include "gatework/nlp/stop_words.hpp"

#include <sstream>
#include <string_view>
#include <utility>

#include "gatework/io/table.hpp"
#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

constexpr std::pair<std::string_view, std::string_view> embedded[] = {
#include "stop_words.inc"
};

void add_entry(std::string_view line, std::vector<std::string>& words) {
  line = unicode::trim(line);
  if (!line.empty() && !line.starts_with('#')) words.emplace_back(line);
}

}  // namespace

std::vector<std::string> english_stop_words() {
  std::vector<std::string> words;
  std::istringstream lines{std::string(embedded[0].second)};
  for (std::string line; std::getline(lines, line);) add_entry(line, words);
  return words;
}

std::vector<std::string> read_stop_words(const std::string& path) {
  std::vector<std::string> words;
  const auto lines = open_table(path, {.lines = true});
  while (const TableRow* row = lines->next()) add_entry(row->fields.front(), words);
  return words;
}

}  // namespace gatework
