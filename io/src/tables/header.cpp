#include "gatework/io/header.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/io/number.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {

bool is_title(const std::string& column) {
  return std::ranges::contains(title_columns, unicode::fold(column));
}

std::optional<std::size_t> Header::find(const std::string& name, Setting named_by) const {
  const std::string wanted = unicode::fold(name);
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (unicode::fold(columns_[column]) != wanted) continue;
    if (found) {
      refuse(fmt::format("columns {} and {} are both called {}", *found + 1, column + 1,
                         excerpt(name)),
             advice("; choose by number with {}", {named_by.name()}));
    }
    found = column;
  }
  return found;
}

std::size_t Header::require(const std::string& name, Setting named_by) const {
  if (const auto column = find(name, named_by)) return *column;
  const std::size_t number = parse_number<std::size_t>(name).value_or(0);
  if (number >= 1 && number <= columns_.size()) return number - 1;
  refuse(fmt::format("there is no column {}", excerpt(name)),
         advice("; give {} one of these names, or a number from 1 to {}",
                {named_by.name(), std::to_string(columns_.size())}));
}

void Header::refuse(std::string_view problem, std::string_view remedy) const {
  throw Error(fmt::format("{}: {} among {}{}", file_, problem, excerpts(columns_), remedy));
}

}  // namespace gatework
