// Random tables, written in random dialects, must read back unchanged.
#include <random>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "io/tables.hpp"

namespace gatework::test {
namespace {

class TableWriter {
 public:
  explicit TableWriter(unsigned seed) : random_(seed) {}

  // Large tables span several of the reader's buffers, so that every kind of text meets an edge.
  Rows invent(const Strings& columns, bool large) {
    Rows rows(large ? 1500 : 1 + random_() % 8);
    for (Strings& row : rows) {
      row.emplace_back("row");
      while (row.size() < columns.size()) row.push_back(invent_field());
    }
    return rows;
  }

  std::string delimited(const Strings& columns, Rows rows) {
    const std::string delimiter = pick({",", ";", "\t", "|"});
    const std::string line_end = pick({"\n", "\r\n", "\r"});
    const bool quote_all = random_() % 2 == 0;
    std::string text = pick({"", "\xEF\xBB\xBF"}) + pick({"", "Items" + line_end});
    rows.insert(rows.begin(), columns);
    for (const Strings& row : rows) {
      for (const std::string& field : row) {
        const bool plain = !quote_all &&
                           field.find_first_of(delimiter + "\n") == std::string::npos &&
                           !field.starts_with('"') && !field.starts_with(' ');
        text += plain ? field : quote(field, line_end);
        text += &field == &row.back() ? line_end : delimiter;
      }
      text += pick({"", "", line_end, delimiter + line_end});
    }
    return text;
  }

  std::string json(const Strings& columns, const Rows& rows) {
    const bool escape_unicode = random_() % 2 == 0;
    nlohmann::ordered_json array;
    std::string lines;
    for (const Strings& row : rows) {
      nlohmann::ordered_json object;
      for (std::size_t at = 0; at < row.size(); ++at) object[columns[at]] = row[at];
      lines += object.dump(-1, ' ', escape_unicode) + "\n";
      array.push_back(object);
    }
    return pick({lines, array.dump(-1, ' ', escape_unicode), array.dump(2, ' ', escape_unicode)});
  }

 private:
  std::string pick(const Strings& choices) { return choices[random_() % choices.size()]; }

  // A space follows each tab, or a field could by chance look like rows swallowed by a quote.
  std::string invent_field() {
    static const Strings pieces = {"kite", " ",  ",",  ";",  "\t ",
                                   "|",    "\"", "\n", "\\", "é",
                                   "語",   "🪁", "]",  "}",  std::string(1, '\0')};
    std::string field;
    for (auto size = random_() % 40; size > 0; --size) field += pick(pieces);
    return field;
  }

  static std::string quote(const std::string& field, const std::string& line_end) {
    std::string quoted = "\"";
    for (const char next : field) {
      quoted += next == '\n' ? line_end : std::string(next == '"' ? 2 : 1, next);
    }
    return quoted + "\"";
  }

  std::mt19937 random_;
};

TEST_CASE("any table written in any dialect reads back the same") {
  const Strings columns = {"id", "title", "text", "label"};
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    TableWriter writer(seed);
    const Rows rows = writer.invent(columns, seed % 10 == 0);
    for (const std::string& text : {writer.delimited(columns, rows), writer.json(columns, rows)}) {
      const WholeTable table = parse_table(text);
      CHECK(table.columns == columns);
      CHECK(table.rows == rows);
    }
  }
}

TEST_CASE("a buffer's edge may fall on any byte of a row") {
  const std::string row = "\"🪁\"\"\r\n\",é\r\n";
  for (std::size_t shift = 0; shift <= row.size(); ++shift) {
    const std::string filler((1 << 16) - 10 - shift, 'a');
    std::string text = "text,n\n";
    text.append(filler).append(",1\n").append(row).append("z,2\n");
    const WholeTable table = parse_table(text);
    CHECK(table.rows == Rows{{filler, "1"}, {"🪁\"\n", "é"}, {"z", "2"}});
    CHECK(table.lines.back() == 5);
  }
}

}  // namespace
}  // namespace gatework::test
