// Works on JSON as text, so that the parser need see only one row at a time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gatework {

// Follows strings and brackets just far enough to tell where a value ends.
struct Nesting {
  int depth = 0;
  bool in_string = false;
  bool escaped = false;
  std::size_t string_bytes = 0;  // of the last string, so far

  [[nodiscard]] bool is_outside() const { return !in_string && depth <= 0; }

  void pass(char next) {
    if (in_string) {
      in_string = escaped || next != '"';
      escaped = !escaped && next == '\\';
      ++string_bytes;
    } else if (next == '"') {
      in_string = true;
      string_bytes = 0;
    } else if (next == '{' || next == '[') {
      ++depth;
    } else if (next == '}' || next == ']') {
      --depth;
    }
  }
};

// Rewrites what Python writes and the standard lacks: NaN and Infinity become null, and half of a
// surrogate pair becomes U+FFFD. Every line keeps its number.
std::string to_standard_json(std::string_view source);

// The offset of the first syntax error, if there is one.
std::optional<std::size_t> find_json_error(std::string_view source);

// What a string stands for, given with its quotes; nothing if it is not valid.
std::optional<std::string> decode_json_string(std::string_view quoted);

}  // namespace gatework
