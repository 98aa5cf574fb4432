#include <doctest/doctest.h>

#include "io/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

using namespace std::string_literals;

TEST_CASE("a table reads the same however it was saved") {
  for (const char* contents : {
           "text,label\nup,real\ndown,fake\n",
           "text,label\nup,real\ndown,fake",
           "\xEF\xBB\xBFtext;label\r\nup;real\r\ndown;fake\r\n;\r\n",
           "text\tlabel\rup\treal\rdown\tfake\r",
           "\"text\"|\"label\"\n\"up\"|\"real\"\n\n  \n\"down\"|\"fake\"\n",
           "sep=:\ntext:label\nup:real\ndown:fake\n",
           "text, label\n\"up\" , real\ndown, \"fake\"\n",
           "text,label,\nup,real,\ndown,fake,,\n",
           "Collected items,\n\ntext,label\nup,real\ndown,fake\n",
           "# saved on Monday, at noon\ntext,label\nup,real\ndown,fake\n",
           "text,label\nup,real\ntext,label\ndown,fake\n",
       }) {
    CAPTURE(contents);
    const WholeTable table = parse_table(contents);
    CHECK(table.columns == Strings{"text", "label"});
    CHECK(table.rows == Rows{{"up", "real"}, {"down", "fake"}});
  }
}

TEST_CASE("passing over title rows is reported") {
  check_mentions(parse_table("Items\n\ntext,label\nup,real\n").warnings.at(0), {"news.csv:3"});
}

TEST_CASE("a row that happens to say 'text' is not taken for the header") {
  CHECK(parse_table("kind,words\nvideo,up\ntext,down\n").columns == Strings{"kind", "words"});
}

TEST_CASE("without known names, the delimiter is the one that splits rows alike") {
  CHECK(parse_table("1\tup, up\n2\tdown\n3\ta, b, c\n", {.header = false}).rows ==
        Rows{{"1", "up, up"}, {"2", "down"}, {"3", "a, b, c"}});
  CHECK(parse_table("Titel\nkopf;urteil\nauf, ab;echt\n").columns == Strings{"kopf", "urteil"});
}

TEST_CASE("a file of one column has no delimiter") {
  CHECK(parse_table("text\nup, up; away\n\"\"\n").rows == Rows{{"up, up; away"}, {""}});
}

TEST_CASE("a delimiter is one character or 'tab'") {
  CHECK(parse_table("a:b\n1:2\n", {.delimiter = ":"}).rows == Rows{{"1", "2"}});
  CHECK(parse_table("a\tb\n1\t2\n", {.delimiter = "tab"}).rows == Rows{{"1", "2"}});
  check_refusal([] { parse_table("a\n", {.delimiter = "::"}); },
                {"TableOptions::delimiter", "'::'"});
}

TEST_CASE("quotes hold delimiters, line breaks and doubled quotes") {
  const WholeTable table = parse_table("text,n\n\"a, \"\"b\"\"\r\nc\",1\na 2\" nail,2\n");
  CHECK(table.rows == Rows{{"a, \"b\"\nc", "1"}, {"a 2\" nail", "2"}});
  CHECK(table.lines == std::vector<std::int64_t>{2, 4});
}

TEST_CASE("a quote that swallows rows never passes unnoticed") {
  check_refusal([] { parse_table("text,n\na,1\n\"b,2\nc,3\n"); },
                {"news.csv:3", "never closed", "TableOptions::quoting"});
  check_refusal([] { parse_table("text,n\n\"a,1\nb \"c\" d,2\n"); },
                {"news.csv:2", "TableOptions::quoting"});
  const std::string paired = "text\tn\n\"a\t1\nb\t2\nc\"\t3\n";
  check_refusal([&] { parse_table(paired); }, {"news.csv:2", "TableOptions::quoting"});
  CHECK(parse_table(paired, {.quoting = false}).rows ==
        Rows{{"\"a", "1"}, {"b", "2"}, {"c\"", "3"}});
  check_mentions(parse_table("text,n\n\"a b,1\nc d\",2\n").warnings.at(0), {"news.csv:2", "quote"});
}

TEST_CASE("prose with commas and line breaks raises no warning") {
  CHECK(parse_table("text,n\n\"Up, up\nand away\",1\n\"1,000 kites fly\nhigh\",2\n")
            .warnings.empty());
}

TEST_CASE("a quoted line break is not taken for stray quotes where its lines are no rows") {
  for (const char* contents : {
           "text,label\n\"Dear all,\nthe moon rings\",fake\nup,real\n",
           "text,label\n\"Hello,world\nand so on\",fake\nup,real\n",
           "text,label\n\"It costs 1,000\nor more\",1\nup,0\na,1\nb,0\n",
           "label,text\nfake,\"Sold\n1,000 kites\"\nreal,up\n",
           "text\tlabel\n\"Name:\tSmith\nand so on\"\tfake\nup\treal\n",
       }) {
    CAPTURE(contents);
    CHECK(parse_table(contents).warnings.empty());
  }
  CHECK(parse_table("text,label\n\"a b,real\nc d\",fake\nup,real\n").warnings.size() == 1);
}

TEST_CASE("a broken row says why, and the rows after it are still read") {
  const WholeTable table = parse_table("text,n\na,b,1\nc\n\"d\" e,2\nf,3\n");
  check_mentions(table.faults.at(0), {"3 fields", "has 2"});
  check_mentions(table.faults.at(1), {"1 field ", "has 2"});
  check_mentions(table.faults.at(2), {"TableOptions::quoting"});
  CHECK(table.rows.at(3) == Strings{"f", "3"});
}

TEST_CASE("control characters are data") {
  CHECK(parse_table("text,n\na\0b\x1Az,1\n"s).rows == Rows{{"a\0b\x1Az"s, "1"}});
}

TEST_CASE("bytes that are not UTF-8 get their line and the flag") {
  const std::string contents = "text,n\nup,1\ncaf\xE9,2\n";
  check_refusal([&] { parse_table(contents); }, {"news.csv:3", "0xE9", "TableOptions::encoding"});
  check_refusal([] { parse_table("text\ncaf\xC3"); }, {"news.csv:2", "TableOptions::encoding"});
  CHECK(parse_table(contents, {.encoding = "latin1"}).rows.at(1) == Strings{"café", "2"});
  check_refusal([] { parse_table("text\n\x81 and on\n", {.encoding = "windows-1252"}); },
                {"news.csv:2", "windows-1252"});
  check_refusal([] { parse_table("text\n", {.encoding = "runes"}); },
                {"TableOptions::encoding", "runes"});
}

TEST_CASE("UTF-16 is read once it is named") {
  CHECK(parse_table("\xFF\xFEx\0\r\0\n\0\xE9\0"s, {.encoding = "utf-16"}).rows == Rows{{"é"}});
}

TEST_CASE("a table may have 10,000 columns and no more") {
  const std::string widest = "text" + std::string(9'999, ',') + "last";
  CHECK(parse_table(widest).columns.size() == 10'000);
  check_refusal([&] { parse_table(widest + ",more"); }, {"news.csv:1", "10,000"});
}

TEST_CASE("a field over 64 MiB is refused") {
  const std::string contents = "text,n\n\"" + std::string((64 << 20) + 1, 'a') + "\",1\n";
  check_refusal([&] { parse_table(contents); }, {"news.csv:2", "64 MiB"});
}

}  // namespace
}  // namespace gatework::test
