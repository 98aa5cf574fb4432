#include "examples/cells.hpp"

#include <fmt/core.h>

#include "gatework/io/json_text.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

bool is_enclosed(std::string_view cell, char first, char last) {
  return cell.starts_with(first) && cell.ends_with(last);
}

// Takes the string that `rest` starts with, as JSON or Python writes it.
std::optional<std::string> take_string(std::string_view& rest) {
  const char quote = rest.front();
  if (quote != '"' && quote != '\'') return std::nullopt;
  std::string json = "\"";
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == quote) {
      rest.remove_prefix(at + 1);
      return decode_json_string(json + '"');
    }
    if (rest[at] != '\\' || at + 1 == rest.size()) {
      if (rest[at] == '"') json += '\\';
      json += rest[at];
    } else if (const char letter = rest[++at]; letter == 'x') {
      json += "\\u00";
    } else {
      if (letter != '\'') json += '\\';
      json += letter;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> words_of_list(std::string_view cell) {
  if (!is_enclosed(cell, '[', ']')) return std::nullopt;
  std::string words;
  for (std::string_view rest = cell.substr(1, cell.size() - 2);;) {
    const std::size_t start = rest.find_first_not_of(", \n");
    if (start == std::string_view::npos) return std::string(unicode::trim(words));
    rest.remove_prefix(start);
    const std::optional<std::string> word = take_string(rest);
    if (!word) return std::nullopt;
    words.append(*word).push_back(' ');
  }
}

std::string describe_nested_text(std::string_view cell) {
  return fmt::format(
      "the text {} is {}{}", excerpt(cell),
      cell.starts_with('{') ? "an object with fields of its own" : "a list, and not of words",
      advice("; choose a column of strings with {}", {setting::text.name()}));
}

std::string find_label_fault(std::string_view cell, bool is_nested) {
  const bool is_object = is_enclosed(cell, '{', '}');
  if (!is_object && !is_enclosed(cell, '[', ']')) return {};
  // A word in brackets, such as [removed], is a label like any other.
  const bool has_only_numbers = cell.find_first_not_of("[]0123456789.- ") == std::string_view::npos;
  if (!is_nested && !has_only_numbers && cell.find_first_of(",'\"") == std::string_view::npos)
    return {};

  const char* likeness = "is a list, and not the label itself";
  if (cell.find_first_of(has_only_numbers ? " " : ",") != std::string_view::npos) {
    likeness = "looks like several labels for one row";
  }
  if (is_object) likeness = "is an object with fields of its own";
  return fmt::format("the label {} {}; give each row one label{}", excerpt(cell), likeness,
                     advice(", in a column that {} names", {setting::label.name()}));
}

}  // namespace gatework
