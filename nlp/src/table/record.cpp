#include "table/record.hpp"

#include "table/limits.hpp"
#include "unicode.hpp"

namespace gatework {
namespace {

constexpr std::string_view unclosed_quote =
    "a quote opened here is never closed; if quotes are ordinary characters in this file, pass "
    "--no-quoting";
constexpr std::string_view text_after_quote =
    "a quote opened here closes in the middle of a field; double the quotes inside quoted text, "
    "or, if quotes are ordinary characters in this file, pass --no-quoting";

void skip_padding(TextStream& text, char delimiter) {
  if (delimiter != ' ') text.skip_any_of(" ");
}

}  // namespace

bool Record::read_any(TextStream& text, Dialect dialect) {
  text.skip_byte_order_mark();
  if (text.at_end()) return false;
  start_ = text.position();
  size_ = 0;
  fault_ = {};
  std::size_t bytes = 0;
  do {
    const bool quoted = read_field(text, dialect);
    if (size_ == 1) starts_with_quote_ = quoted;
    bytes += fields_[size_ - 1].size();
    if (bytes > max_row_bytes) fault_ = {row_too_long, start_.line, true};
    if (size_ > max_columns) fault_ = {too_many_columns, start_.line, true};
  } while (!fault_.fatal && !text.take('\n') && text.take(dialect.delimiter));
  return true;
}

bool Record::read(TextStream& text, Dialect dialect) {
  while (read_any(text, dialect)) {
    if (!is_blank()) return true;
  }
  return false;
}

bool Record::is_blank() const {
  // A lone "" is how a file of one column writes a row with an empty text.
  return !fault_.fatal && trimmed_size() == 0 && !(starts_with_quote_ && size_ == 1);
}

std::size_t Record::trimmed_size() const {
  std::size_t size = size_;
  while (size > 0 && unicode::trim(fields_[size - 1]).empty()) --size;
  return size;
}

// Returns whether the field was quoted.
bool Record::read_field(TextStream& text, Dialect dialect) {
  if (size_ == fields_.size()) fields_.emplace_back();
  std::string& field = fields_[size_++];
  field.clear();
  const std::int64_t line = text.line();
  skip_padding(text, dialect.delimiter);
  const bool quoted = dialect.quoting && text.take('"');
  if (quoted) read_quoted(text, dialect.delimiter, field);
  if (!text.copy_until(dialect.delimiter, '\n', field) || field.size() > max_field_bytes) {
    fault_ = {field_too_long, line, true};
  }
  return quoted;
}

void Record::read_quoted(TextStream& text, char delimiter, std::string& field) {
  const std::int64_t line = text.line();
  for (;;) {
    if (!text.copy_until('"', '"', field)) return;
    if (!text.take('"')) {
      fault_ = {unclosed_quote, line, true};
      return;
    }
    if (!text.take('"')) break;
    field += '"';
  }
  skip_padding(text, delimiter);
  if (!text.at_end() && !text.next_is(delimiter) && !text.next_is('\n')) {
    fault_ = {text_after_quote, line, text.line() > line};
  }
}

}  // namespace gatework
