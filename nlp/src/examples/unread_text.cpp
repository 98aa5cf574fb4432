#include "examples/unread_text.hpp"

#include <algorithm>

#include "gatework/io/unicode.hpp"

namespace gatework {
namespace {

constexpr int most_rows = 200;
constexpr std::size_t much_longer = 3;  // times

// Addresses, hashes and lists can be long too.
bool is_prose(std::string_view field) {
  if (field.ends_with(']') || field.ends_with('}')) return false;
  return std::ranges::count(field.substr(0, 200), ' ') > 3 ||
         unicode::ascii_prefix(field) < field.size();
}

}  // namespace

void UnreadText::add(std::span<const std::string> fields, std::span<const std::string_view> texts) {
  if (rows_ == most_rows) return;
  ++rows_;
  for (const std::string_view text : texts) read_bytes_ += text.size();
  prose_bytes_.resize(std::max(prose_bytes_.size(), fields.size()));
  for (std::size_t column = 0; column < fields.size(); ++column) {
    const std::string_view field = unicode::trim(fields[column]);
    if (is_prose(field)) prose_bytes_[column] += field.size();
  }
}

// A column that is read cannot be longer than all that is read.
std::optional<std::size_t> UnreadText::column() const {
  const auto longest = std::ranges::max_element(prose_bytes_);
  if (longest == prose_bytes_.end() || *longest <= much_longer * read_bytes_) return std::nullopt;
  return longest - prose_bytes_.begin();
}

}  // namespace gatework
