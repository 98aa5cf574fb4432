#include "gatework/io/reading.hpp"

#include <algorithm>

#include "gatework/io/header.hpp"

namespace gatework {

std::size_t DataSchema::body_column() const {
  const auto body = std::ranges::find_if_not(text, is_title);
  return body == text.end() ? 0 : body - text.begin();
}

}  // namespace gatework
