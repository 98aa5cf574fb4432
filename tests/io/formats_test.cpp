#include <array>
#include <utility>

#include <archive.h>
#include <archive_entry.h>
#include <doctest/doctest.h>
#include <unistd.h>

#include "io/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

std::string pack(int format, int filter, const Members& members) {
  std::string bytes(1 << 16, '\0');
  std::size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, contents] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(contents));
    archive_write_header(writer, entry);
    archive_write_data(writer, contents.data(), contents.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

std::string zip(const Members& members) {
  return pack(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, members);
}

const std::string small_table = "text,label\nup,real\n";

TEST_CASE("compressed files are unpacked, whatever they are called") {
  const Members one = {{"a.csv", small_table}};
  for (const std::string& bytes : {pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, one),
                                   pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD, one),
                                   pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP, one),
                                   zip({one[0], {"__MACOSX/._a.csv", "litter"}})}) {
    CHECK(parse_table(bytes).rows == Rows{{"up", "real"}});
  }
}

TEST_CASE("an archive that is cut short, or holds two files, is refused") {
  for (const int filter : {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD}) {
    const std::string bytes = pack(ARCHIVE_FORMAT_RAW, filter, {{"a.csv", small_table}});
    check_refusal([&] { parse_table(bytes.substr(0, bytes.size() - 10)); }, {"cut short"});
  }
  check_refusal([] { parse_table(zip({{"a.csv", small_table}, {"b.csv", small_table}})); },
                {"more than one file"});
}

TEST_CASE("gzip files end to end are one file, and one whose checksum is wrong is refused") {
  const auto gzip = [](int format, const std::string& text) {
    return pack(format, ARCHIVE_FILTER_GZIP, {{"a.csv", text}});
  };
  const std::string halves =
      gzip(ARCHIVE_FORMAT_RAW, "text,lab") + gzip(ARCHIVE_FORMAT_RAW, "el\nword,real\n");
  CHECK((parse_table(halves).rows == parse_table("text,label\nword,real\n").rows));
  std::string long_table = "text,label\n";
  for (int row = 0; row < 30'000; ++row) long_table += "word,real\n";
  for (const int format : {ARCHIVE_FORMAT_RAW, ARCHIVE_FORMAT_TAR_USTAR}) {
    std::string bytes = gzip(format, long_table);
    CHECK(parse_table(bytes).rows.size() == 30'000);
    bytes[bytes.size() - 8] ^= 1;
    check_refusal([&] { parse_table(bytes); }, {"damaged"});
  }
}

TEST_CASE("files that are not tables are named for what they are") {
  check_refusal([] { parse_table(zip({{"[Content_Types].xml", "<Types/>"}})); }, {"workbook"});
  check_refusal([] { parse_table("\xD0\xCF\x11\xE0\xA1\xB1"); }, {"workbook"});
  check_refusal([] { parse_table("PAR1\x15\x04"); }, {"Parquet"});
  check_refusal([] { parse_table("version https://git-lfs.github.com/spec/v1\n"); }, {"LFS"});
  check_refusal([] { read_table("/no/such.csv"); }, {"/no/such.csv", "cannot open"});
}

TEST_CASE("JSON Lines and a JSON array give the same rows") {
  const std::string first = R"({"text": "caf\u00e9 \"}],", "label": true})";
  const std::string second = R"({"Label": 1.0, "text": null})";
  const Rows expected = {{"café \"}],", "true"}, {"", "1.0"}};
  CHECK(parse_table(first + "\n\n" + second).rows == expected);
  const WholeTable array = parse_table("[\n" + first + ",\n" + second + "\n]\n");
  CHECK(array.rows == expected);
  CHECK(array.lines == std::vector<std::int64_t>{2, 3});
}

TEST_CASE("a key that the first object lacks still becomes a column") {
  const WholeTable table = parse_table("{\"n\": 1}\n{\"text\": \"up\"}\n{\"title\": \"Up\"}\n");
  CHECK(table.columns == Strings{"n", "text", "title"});
  CHECK(table.rows == Rows{{"1", ""}, {"", "up"}, {"", "", "Up"}});
}

TEST_CASE("a bad line of JSON Lines is a broken row, and a bad array is refused") {
  const WholeTable table = parse_table("{\"text\": \"a\"}\n{\"text\": \"b\n{\"text\": \"c\"}\n");
  check_mentions(table.faults.at(1), {"not a valid JSON object"});
  CHECK(table.rows.at(2) == Strings{"c"});
  check_refusal([] { parse_table("[{\"text\": \"a\"},\n"); }, {"never closed"});
  check_refusal([] { parse_table("[{\"text\": \"a\"}]\n[]"); }, {"news.csv:2", "follows"});
  check_refusal([] { parse_table(R"(["a", "b"])"); }, {"news.csv:1", "object"});
}

TEST_CASE("JSON may nest 64 deep and no deeper") {
  const auto nested = [](std::size_t depth) {
    return "{\"text\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  CHECK(parse_table(nested(64)).faults == Strings{""});
  check_refusal([&] { parse_table(nested(65)); }, {"news.csv:1", "64"});
}

TEST_CASE("the option `lines` makes a row of every line") {
  CHECK(parse_table("a, \"b\n\nc", {.lines = true}).rows == Rows{{"a, \"b"}, {""}, {"c"}});
}

TEST_CASE("a folder's subfolders are the labels of its files") {
  ScratchFolder folder;
  folder.write("news/real/2020/b.txt", "up\r\naway");
  folder.write("news/fake/a.txt", "down");
  folder.write("news/fake/.hidden", "no");
  folder.write("news/notes.txt", "loose");
  CHECK(read_table(folder.path("news")).rows ==
        Rows{{"down", "fake"}, {"loose", ""}, {"up\naway", "real"}});
}

// The pipe stays open, so a reader that looked ahead would hang here.
void check_streams(const std::string& first, const std::string& second,
                   const TableOptions& options) {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const auto send = [&](const std::string& text) {
    REQUIRE(write(ends[1], text.data(), text.size()) == std::ssize(text));
  };
  send(first);
  const auto reader = open_table("/dev/fd/" + std::to_string(ends[0]), options, {Strings{"text"}});
  CHECK(reader->next()->fields[0] == "a");
  send(second);
  CHECK(reader->next()->fields[0] == "b");
  for (const int end : ends) close(end);
  CHECK(reader->next() == nullptr);
}

TEST_CASE("a pipe's rows are delivered as they arrive") {
  check_streams("text,n\na,1\n", "\"b\",2\r", {});
  check_streams("a,1\n", "b,2\n", {.header = false});
  check_streams("a\n", "b\n", {.lines = true});
  check_streams("{\"text\": \"a\"}\n", "{\"text\": \"b\"}\n", {});
}

TEST_CASE("only a row's own keys are columns, in the order in which they are written") {
  std::string list;
  for (int count = 0; count < 10'001; ++count) list += R"({"k": 1},)";
  const WholeTable table = parse_table(R"({"z": [)" + list + R"(0], "text": "up", "a": {"b": 1}})");
  CHECK(table.columns == Strings{"z", "text", "a"});
  CHECK(table.rows.at(0).at(1) == "up");
}

TEST_CASE("a named delimiter reads a table that starts as JSON does") {
  CHECK(parse_table("[\"a\"]\tb\n", {.delimiter = "tab", .header = false}).rows ==
        Rows{{"[\"a\"]", "b"}});
}

TEST_CASE("a table in memory must have whole rows") {
  const MemoryTable table = {{"text", "label"}, {"up", "a", "down"}};
  check_refusal([&] { open_table("rows", {.memory = &table}); }, {"3 fields", "2 columns"});
}

}  // namespace
}  // namespace gatework::test
