// Reads a file, a pipe or a folder as a stream of rows, without holding the whole of it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace gatework {

// Rows that a program holds, in place of a file.
struct MemoryTable {
  std::vector<std::string> columns;
  std::vector<std::string_view> fields;  // row after row
};

struct TableOptions {
  std::string delimiter;                // one character or "tab"; found from the file when empty
  bool header = true;                   // without one, the columns are named "1", "2", ...
  bool quoting = true;                  // false makes quotes ordinary characters
  std::string encoding;                 // a name that iconv knows; UTF-8 when empty
  bool lines = false;                   // each line is a row, with the one column "text"
  const MemoryTable* memory = nullptr;  // is read whatever the path, which only names it
  std::function<void()> on_wait;        // is called when a pipe has nothing to give for a moment
  // Gives a line of separators, and an empty line in a table of one column, as a row of empty
  // fields, if another kind of row follows. Otherwise they are passed over.
  bool keep_blank_rows = false;
  bool escape = false;          // a backslash makes a quote or a delimiter ordinary
  bool skip_bad_bytes = false;  // those that are not of the encoding only break their row
};

struct TableRow {
  std::span<const std::string> fields;  // one for each column, in UTF-8; a file's line ends are \n
  std::int64_t line = 0;                // where the row starts, from 1
  std::string fault;                    // why the row is broken, which leaves it without fields
  bool is_blank = false;
  std::span<const std::size_t> nested;  // the columns that hold a JSON array or object, as its text
};

class TableReader {
 public:
  virtual ~TableReader() = default;

  // The next row, valid until the next call, or null at the end, after which it must not be called
  // again. Waits for no input past the row. Throws for a fault that leaves it unclear where the
  // following rows start.
  const TableRow* next();

  // The printable name of the file that the last row came from.
  [[nodiscard]] const std::string& name() const { return name_; }

  // Where the names of the columns come from. With `keys`, as in JSON and in a folder, any row may
  // add a column. With `none`, the file is plain text.
  enum class Naming : std::uint8_t { header, keys, none };
  [[nodiscard]] Naming naming() const { return naming_; }

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }

  // Between the fields of a delimited file, and otherwise 0.
  [[nodiscard]] virtual char delimiter() const { return 0; }

  // What was read in a way that the user should check.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 protected:
  // As `next`, but with the blank rows at the end too. A blank row needs only its line.
  virtual const TableRow* read() = 0;

  std::string name_;
  TableRow row_;  // for `read` to fill
  Naming naming_ = Naming::header;
  std::vector<std::string> columns_;
  std::vector<std::string> warnings_;

 private:
  struct Lines {
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };
  std::deque<Lines> blank_lines_;  // which come before `held_`
  const TableRow* held_ = nullptr;
  std::vector<std::string> blank_fields_;
  TableRow blank_row_;
};

// What the caller is looking for, by which to tell a header from a title or a text, and a row of
// JSON from a table.
struct ExpectedColumns {
  std::vector<std::string> names;  // that a text column may have
  std::size_t enough = 1;  // up to 20 rows are searched for keys, until so many names are found
  std::vector<std::string> titles;  // those names that a whole document might have too
  std::vector<std::string> labels;  // of a column that overrules a class folder; in small letters
  bool are_requested = false;       // the user has named a column, so the file must be a table
  bool needs_label = false;         // from the class folders, if the files have none

  // Regardless of case and outer spaces.
  [[nodiscard]] bool is_text(std::string_view name) const;
  [[nodiscard]] bool is_body(std::string_view name) const;
  [[nodiscard]] bool is_label(std::string_view name) const;
};

// `path` is a file, "-" for standard input, or a folder or an archive with a subfolder for each
// class.
std::unique_ptr<TableReader> open_table(const std::string& path, const TableOptions& options = {},
                                        const ExpectedColumns& expected = {});

}  // namespace gatework
