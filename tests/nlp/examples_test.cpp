#include "gatework/nlp/examples.hpp"

#include <doctest/doctest.h>

#include "io/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

struct Reading {
  Rows rows;  // each example's texts, and then its class if it has one
  RowCounts counts;
  std::vector<ChosenColumns> columns;
  Strings warnings;
};

Reading read_sources(const Strings& sources, const ReadOptions& options, ReadPurpose purpose) {
  ExampleReader reader(sources, options, purpose);
  Rows rows;
  while (const Example* example = reader.next()) {
    rows.emplace_back(example->texts.begin(), example->texts.end());
    if (example->label >= 0) rows.back().push_back(reader.classes()[example->label]);
  }
  return {rows, reader.report().rows, reader.report().columns, reader.report().warnings};
}

Reading parse(std::string_view contents, const ReadOptions& options = {},
              ReadPurpose purpose = ReadPurpose::train) {
  ScratchFolder folder;
  return read_sources({folder.write("news.csv", contents)}, options, purpose);
}

TEST_CASE("the usual columns are found in any case and order, title first") {
  const Reading reading = parse("Class,id, Content ,HEADLINE\nreal,1,body,head\n");
  CHECK(reading.rows == Rows{{"head", "body", "real"}});
  CHECK(reading.columns.at(0).text == Strings{"HEADLINE", "Content"});
  CHECK(reading.columns.at(0).label == "Class");
}

TEST_CASE("columns can be chosen by name or by number") {
  CHECK(parse("a,b,c\n1,2,3\n", {.text = {"C", "1"}, .label = "b"}).rows == Rows{{"3", "1", "2"}});
  CHECK(parse("x,y\n", {.text = {"2"}, .label = "1", .table = {.header = false}}).rows ==
        Rows{{"y", "x"}});
}

TEST_CASE("an unclear choice of columns lists them") {
  check_refusal([] { parse("kopf,urteil\na,b\n"); },
                {"news.csv", "'kopf', 'urteil'", "ReadOptions::text"});
  check_refusal([] { parse("text,date\na,b\n"); }, {"ReadOptions::label", "fake=Fake.csv"});
  check_refusal([] { parse("text,label\na,b\n", {.text = {"3"}}); }, {"'3'", "1 to 2"});
  check_refusal([] { parse("text,Text,label\na,b,c\n"); }, {"columns 1 and 2"});
  check_refusal([] { parse("text,label\na,b\n", {.text = {"label"}}); }, {"both text and label"});
}

TEST_CASE("a first row of data is not lost as a header") {
  check_refusal([] { parse("a,real\nb,fake\nc,real\n", {.text = {"1"}, .label = "2"}); },
                {"news.csv:3", "TableOptions::header"});
}

TEST_CASE("a model's columns and label map are used where the file has them") {
  const ReadOptions options{
      .model = {.text = {"kopf"}, .label = "urteil", .label_map = {{"0", "real"}}}};
  CHECK(parse("text,kopf,label,urteil\na,b,1,0\n", options).rows == Rows{{"b", "real"}});
  CHECK(parse("text,label\na,fake\n", options).rows == Rows{{"a", "fake"}});
}

TEST_CASE("several files are joined by column name, and may be labelled whole") {
  ScratchFolder folder;
  const Strings sources = {folder.write("a=b.csv", "label,text\nreal,up\n"),
                           "Fake=" + folder.write("b.csv", "date,text\nMay,down\n"),
                           "satire=" + folder.write("c.txt", "round, and round\n")};
  CHECK(read_sources(sources, {}, ReadPurpose::train).rows ==
        Rows{{"up", "real"}, {"down", "Fake"}, {"round, and round", "satire"}});
}

TEST_CASE("labels are compared trimmed and case-folded, and 1.0 is 1") {
  const ReadOptions options{.model = {.classes = {"1", "1.5", "10", "real", "strasse"}}};
  CHECK(parse("text,label\na,\u00A0REAL \nb,Straße\nc,1.00\nd,1.5\ne,10\n", options).rows ==
        Rows{{"a", "real"}, {"b", "strasse"}, {"c", "1"}, {"d", "1.5"}, {"e", "10"}});
}

TEST_CASE("a label map renames and merges classes") {
  const ReadOptions options{.label_map = parse_label_map("0=Real, 1 = fake,2.0=fake")};
  CHECK(parse("text,label\na,0.0\nb,1\nc,2\n", options).rows ==
        Rows{{"a", "Real"}, {"b", "fake"}, {"c", "fake"}});
  check_refusal([] { parse_label_map("0=real,1"); }, {"ReadOptions::label_map", "'1'"});
  check_refusal([] { parse_label_map("0=real,0=fake"); }, {"two meanings"});
}

TEST_CASE("a label that the model has not seen is an error") {
  const ReadOptions options{.model = {.classes = {"fake", "real"}}};
  check_refusal([&] { parse("text,label\na,real\nb,true\n", options, ReadPurpose::eval); },
                {"news.csv:3", "'true'", "'fake', 'real'", "ReadOptions::label_map"});
}

TEST_CASE("the 1,001st class is refused") {
  std::string contents = "text,label\n";
  for (int label = 0; label < 1001; ++label) contents += "a," + std::to_string(label) + "\n";
  check_refusal([&] { parse(contents); }, {"news.csv:1002", "1,000"});
}

TEST_CASE("each purpose accounts for blank texts and labels") {
  const std::string contents = "text,label\nNA,null\n\u2003,real\nup,\n";
  const Reading train = parse(contents);
  CHECK(train.rows == Rows{{"NA", "null"}});
  CHECK(train.counts.read == 3);
  CHECK(train.counts.blank_text == 1);
  CHECK(train.counts.blank_label == 1);
  CHECK(train.counts.used() == 1);
  CHECK(parse(contents, {}, ReadPurpose::eval).rows == Rows{{"NA", "null"}, {"", "real"}});
  CHECK(parse(contents, {}, ReadPurpose::predict).rows == Rows{{"NA"}, {""}, {"up"}});
}

TEST_CASE("broken rows stop the reading with their lines, unless they may be skipped") {
  const std::string contents = "text,label\na,b,real\nup,real\nc\n";
  check_refusal([&] { parse(contents); }, {"news.csv:2", "line 4", "ReadOptions::skip_bad_rows"});
  const Reading reading = parse(contents, {.skip_bad_rows = true});
  CHECK(reading.rows == Rows{{"up", "real"}});
  CHECK(reading.counts.broken == 2);
  check_mentions(reading.warnings.at(0), {"news.csv:2", "skipped"});
}

TEST_CASE("texts arrive in NFC") {
  CHECK(parse("text,label\ncafe\u0301 \u212B \u1112\u1161\u11AB a\u0307\u0323,x\n").rows ==
        Rows{{"caf\u00E9 \u00C5 \uD55C \u1EA1\u0307", "x"}});
}

TEST_CASE("a title that only later JSON objects have is still read") {
  CHECK(parse("{\"text\": \"a\"}\n{\"text\": \"b\", \"title\": \"B\"}\n", {}, ReadPurpose::predict)
            .rows == Rows{{"a"}, {"B", "b"}});
}

TEST_CASE("the first JSON object may lack the label, or one of the chosen texts") {
  const std::string lines = "{\"text\": \"a\"}\n{\"text\": \"b\", \"more\": \"c\", \"label\": 1}\n";
  CHECK(parse(lines).rows == Rows{{"b", "1"}});
  CHECK(parse(lines, {.text = {"text", "more"}}, ReadPurpose::predict).rows ==
        Rows{{"a", ""}, {"b", "c"}});
}

TEST_CASE("files with byte-order marks give the same rows when they are joined end to end") {
  for (const char* part : {"\uFEFFtext,label\r\nup,a\r\n", "\uFEFF\"text\",label\nup,a\n",
                           "\uFEFF{\"text\": \"up\", \"label\": \"a\"}\n"}) {
    CHECK(parse(std::string(part) + part).rows == Rows{{"up", "a"}, {"up", "a"}});
  }
}

}  // namespace
}  // namespace gatework::test
