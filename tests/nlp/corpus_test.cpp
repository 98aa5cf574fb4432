#include "gatework/nlp/corpus.hpp"

#include <doctest/doctest.h>

#include "io/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

using Ids = std::vector<std::int32_t>;
using Numbers = std::vector<std::int64_t>;

Corpus parse_corpus(const std::string& rows, const ReadOptions& options = {},
                    ReadPurpose purpose = ReadPurpose::train) {
  ScratchFolder folder;
  ExampleReader examples({folder.write("news.csv", "text,label\n" + rows)}, options, purpose);
  Tokenizer tokenizer({.stop_words = {"the"}, .max_tokens = 3});
  return read_corpus(examples, tokenizer);
}

TEST_CASE("a corpus sorts its classes, and keeps one token past the limit") {
  const Corpus corpus = parse_corpus("a b c d e,real\nthe,fake\na,real\n");
  CHECK(corpus.classes == Strings{"fake", "real"});
  CHECK(corpus.labels == Ids{1, 0, 1});
  CHECK(corpus.columns.at(0).offsets == LargeVector<std::int64_t>{0, 4, 4, 5});
}

TEST_CASE("columns that are read apart are matched to the model's by name, then by kind") {
  ScratchFolder folder;
  const auto texts_of = [&](const std::string& table, const Strings& chosen = {}) {
    ExampleReader reader(
        {folder.write("a.csv", table)},
        {.text = chosen, .model = {.text = {"text", "title"}, .separate_columns = true}},
        ReadPurpose::predict);
    const Example& example = *reader.next();
    return Strings(example.texts.begin(), example.texts.end());
  };
  CHECK(texts_of("Title,text\nt,b\n") == Strings{"b", "t"});
  CHECK(texts_of("headline,body\nt,b\n") == Strings{"b", "t"});
  CHECK(texts_of("headline\nt\n") == Strings{"", "t"});
  CHECK(texts_of("tweet\nb\n") == Strings{"b", ""});
  check_refusal([&] { texts_of("a,b,c\n1,2,3\n", {"a", "b", "c"}); },
                {"'c'", "reads only", "ReadOptions::text"});
}

TEST_CASE("a test file keeps the training classes, and its overlap ignores case and spacing") {
  const Corpus train = parse_corpus("Café  au lait,real\n12 kites,fake\nheld out,fake\n");
  const Corpus test = parse_corpus("CAFE\u0301\u00A0au lait,real\n13 kites,real\nheld out,real\n",
                                   {.model = {.classes = train.classes}}, ReadPurpose::eval);
  CHECK(test.labels == Ids{1, 1, 1});
  CHECK(count_overlap(train, Numbers{0, 1}, test) == 1);
  CHECK(count_overlap(train, all_rows(train), test) == 2);
}

TEST_CASE("training needs usable rows of two classes") {
  check_refusal([] { parse_corpus(""); }, {"news.csv", "no rows"});
  check_refusal([] { parse_corpus("a,\n,real\n"); }, {"no usable rows", "1 have a blank text"});
  check_refusal([] { parse_corpus("a,real\nb,REAL\n"); }, {"'real'", "two classes"});
}

TEST_CASE("a rare label beside large classes stops training, unless it may be skipped") {
  std::string rows = "a b c d e,raal\n";
  for (int row = 0; row < 100; ++row) rows += "a,real\nb,fake\n";
  rows += "c,raal\n";
  check_refusal([&] { parse_corpus(rows); },
                {"news.csv:2 and", "news.csv:203", "'raal'", "ReadOptions::skip_bad_rows"});
  CHECK(parse_corpus(rows + "d,raal\n").classes.size() == 3);

  ScratchFolder folder;
  ExampleReader examples({folder.write("news.csv", "text,label\n" + rows)}, {.skip_bad_rows = true},
                         ReadPurpose::train);
  Tokenizer tokenizer({});
  const Corpus corpus = read_corpus(examples, tokenizer);
  CHECK(corpus.classes == Strings{"fake", "real"});
  CHECK(corpus.labels.front() == 1);
  CHECK(corpus.columns.at(0).tokens.size() == 200);
  CHECK(corpus.hashes.size() == 200);
  CHECK(corpus.facts.columns().at(0).numbers == LargeVector<float>(200, 1));
  CHECK(examples.report().rows.rare_label == 2);
  CHECK(examples.report().rows.used() == 200);
}

}  // namespace
}  // namespace gatework::test
