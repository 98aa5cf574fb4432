#include "delimited/record.hpp"

#include <algorithm>

#include "gatework/io/limits.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

constexpr std::string_view unclosed_quote = "a quote opened here is never closed";
constexpr std::string_view text_after_quote =
    "a quote opened here closes in the middle of a field; double the quotes inside quoted text";

std::string with_quoting_advice(std::string_view problem, const char* link) {
  return std::string(problem) + advice("{} if quotes are ordinary characters in this file, pass {}",
                                       {link, setting::no_quoting.name()});
}

void skip_padding(TextStream& text, char delimiter) {
  if (delimiter != ' ' && text.next_is(' ')) text.skip_any_of(" ");
}

// As TextStream::copy_until. A backslash stays where what follows it needs no escape.
bool copy_escaped(TextStream& text, char stop, char other_stop, char delimiter,
                  std::string& field) {
  const char stops[] = {stop, other_stop, '\\'};
  const char escapable[] = {'"', '\'', '\\', '\n', delimiter};
  while (!text.at_end() && field.size() <= max_field_bytes) {
    const std::string_view window = text.window();
    const std::string_view plain =
        window.substr(0, window.find_first_of(stops, 0, std::size(stops)));
    field += plain;
    text.skip(plain.size());
    if (plain.size() == window.size()) continue;
    if (!text.take('\\')) break;
    const auto* taken = std::ranges::find_if(escapable, [&](char one) { return text.take(one); });
    field += taken == std::end(escapable) ? '\\' : *taken;
  }
  return field.size() <= max_field_bytes;
}

}  // namespace

bool Record::read_any(TextStream& text, Dialect dialect) {
  text.skip_byte_order_mark();
  if (text.at_end()) return false;
  start_ = text.position();
  size_ = 0;
  fault_ = {};
  seems_escaped_ = false;
  std::size_t bytes = 0;
  do {
    const bool quoted = read_field(text, dialect);
    if (size_ == 1) starts_with_quote_ = quoted;
    bytes += fields_[size_ - 1].size();
    if (bytes > max_row_bytes) fault_ = {std::string(row_too_long), start_.line, true};
    if (size_ > most_fields_) fault_ = {std::string(too_many_columns), start_.line, true};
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
  if (starts_with_quote_ && size_ == 1) return false;
  return !fault_.fatal && trimmed_size() == 0;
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
  if (quoted) read_quoted(text, dialect, field);
  if (!copy_until(text, dialect.delimiter, '\n', dialect, field) ||
      field.size() > max_field_bytes) {
    fault_ = {std::string(field_too_long), line, true};
  }
  return quoted;
}

bool Record::copy_until(TextStream& text, char stop, char other_stop, Dialect dialect,
                        std::string& field) {
  if (dialect.escape) return copy_escaped(text, stop, other_stop, dialect.delimiter, field);
  if (!text.copy_until(stop, other_stop, field)) return false;
  if (field.ends_with('\\')) seems_escaped_ = true;
  return true;
}

void Record::read_quoted(TextStream& text, Dialect dialect, std::string& field) {
  const char delimiter = dialect.delimiter;
  const std::int64_t line = text.line();
  for (;;) {
    if (!copy_until(text, '"', '"', dialect, field)) return;
    if (!text.take('"')) {
      fault_ = {with_quoting_advice(unclosed_quote, ";"), line, true};
      return;
    }
    if (!text.take('"')) break;
    field += '"';
  }
  skip_padding(text, delimiter);
  if (!text.at_end() && !text.next_is(delimiter) && !text.next_is('\n')) {
    fault_ = {with_quoting_advice(text_after_quote, ", or,"), line, text.line() > line};
  }
}

}  // namespace gatework
