// Splits one record of delimited text into fields.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gatework/io/limits.hpp"
#include "gatework/io/text_stream.hpp"

namespace gatework {

struct Dialect {
  static constexpr char no_delimiter = '\n';  // for a file of one column

  char delimiter = ',';
  bool quoting = true;
  bool escape = false;
};

// Reusing one Record for a whole file reuses its fields' memory. It notes faults and does not
// throw them, since it also serves to try dialects that turn out to be wrong.
class Record {
 public:
  struct Fault {
    std::string problem;  // empty if there is none
    std::int64_t line = 0;
    bool fatal = false;  // it is unclear where the next record starts
  };

  // A record with more fields is a fatal fault, and is not read to its end.
  explicit Record(std::size_t most_fields = max_columns) : most_fields_(most_fields) {}

  // These return false at the end of the text. The second passes over blank records.
  bool read_any(TextStream& text, Dialect dialect);
  bool read(TextStream& text, Dialect dialect);

  // An empty line, or one of separators.
  [[nodiscard]] bool is_blank() const;
  [[nodiscard]] std::span<const std::string> fields() const { return {fields_.data(), size_}; }
  // The number of fields without the blank ones at the end.
  [[nodiscard]] std::size_t trimmed_size() const;
  [[nodiscard]] bool starts_with_quote() const { return starts_with_quote_; }
  // Whether a backslash that was read as a character stands before a quote or a delimiter.
  [[nodiscard]] bool seems_escaped() const { return seems_escaped_; }
  [[nodiscard]] TextStream::Position start() const { return start_; }
  [[nodiscard]] const Fault& fault() const { return fault_; }

 private:
  bool read_field(TextStream& text, Dialect dialect);
  void read_quoted(TextStream& text, Dialect dialect, std::string& field);
  bool copy_until(TextStream& text, char stop, char other_stop, Dialect dialect,
                  std::string& field);

  std::size_t most_fields_;
  std::vector<std::string> fields_;
  std::size_t size_ = 0;
  TextStream::Position start_;
  bool starts_with_quote_ = false;
  bool seems_escaped_ = false;
  Fault fault_;
};

}  // namespace gatework
