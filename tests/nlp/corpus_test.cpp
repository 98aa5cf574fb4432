#include "gatework/nlp/corpus.hpp"

#include <doctest/doctest.h>

#include "nlp/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

using Ids = std::vector<std::int32_t>;
using Numbers = std::vector<std::int64_t>;

const TextRules rules{.stop_words = {"the"}, .max_tokens = 4};

Corpus parse(const std::string& rows, const ReadOptions& options = {},
             ReadPurpose purpose = ReadPurpose::train) {
  ScratchFolder folder;
  ExampleReader examples({folder.write("news.csv", "text,label\n" + rows)}, options, purpose);
  return read_corpus(examples, Tokenizer(rules));
}

TEST_CASE("a corpus sorts its classes and counts its cut rows") {
  const Corpus corpus = parse("a b c d e,real\nthe,fake\na,real\n");
  CHECK(corpus.classes == Strings{"fake", "real"});
  CHECK(corpus.rows.labels == Ids{1, 0, 1});
  CHECK(corpus.rows.offsets == Numbers{0, 4, 4, 5});
  CHECK(corpus.cut_rows == 1);
}

TEST_CASE("the vocabulary comes from the given rows, most frequent first and then in order") {
  const Corpus corpus = parse("z y the z,real\nheld held held,fake\nx,fake\n");
  CHECK(build_vocabulary(corpus, Numbers{0, 2}).words() == Strings{"z", "x", "y"});
}

TEST_CASE("training and prediction encode a text alike") {
  const Corpus corpus = parse("a b,real\nnew the b new a a,fake\n");
  const Vocabulary vocabulary = build_vocabulary(corpus, Numbers{0});
  const EncodedRows encoded = encode_rows(corpus, Numbers{1, 0}, vocabulary);
  CHECK(encoded.tokens == Ids{1, 0, 0, 1});
  CHECK(encoded.offsets == Numbers{0, 2, 4});
  CHECK(encoded.labels == Ids{0, 1});

  const std::string_view text = "new the b new a a";
  Ids predicted;
  Tokenizer(rules).encode({&text, 1}, vocabulary, predicted);
  CHECK(predicted == Ids{1, 0});
}

TEST_CASE("a test file keeps the training classes, and its overlap ignores case and spacing") {
  const Corpus train = parse("Café  au lait,real\n12 kites,fake\nheld out,fake\n");
  const Corpus test = parse("CAFE\u0301\u00A0au lait,real\n13 kites,real\nheld out,real\n",
                            {.model = {.classes = train.classes}}, ReadPurpose::eval);
  CHECK(test.rows.labels == Ids{1, 1, 1});
  CHECK(count_overlap(train, Numbers{0, 1}, test) == 1);
  CHECK(count_overlap(train, all_rows(train), test) == 2);
}

TEST_CASE("training needs usable rows of two classes") {
  check_refusal([] { parse(""); }, {"news.csv", "no rows"});
  check_refusal([] { parse("a,\n,real\n"); }, {"no usable rows", "1 have a blank text"});
  check_refusal([] { parse("a,real\nb,REAL\n"); }, {"'real'", "two classes"});
}

TEST_CASE("a rare label beside large classes stops training, unless it may be skipped") {
  std::string rows = "a b c d e,raal\n";
  for (int row = 0; row < 100; ++row) rows += "a,real\nb,fake\n";
  rows += "c,raal\n";
  check_refusal([&] { parse(rows); },
                {"news.csv:2 and", "news.csv:203", "'raal'", "--skip-bad-rows"});
  CHECK(parse(rows + "d,raal\n").classes.size() == 3);

  ScratchFolder folder;
  ExampleReader examples({folder.write("news.csv", "text,label\n" + rows)}, {.skip_bad_rows = true},
                         ReadPurpose::train);
  const Corpus corpus = read_corpus(examples, Tokenizer(rules));
  CHECK(corpus.classes == Strings{"fake", "real"});
  CHECK(corpus.rows.labels.front() == 1);
  CHECK(corpus.rows.tokens.size() == 200);
  CHECK(corpus.hashes.size() == 200);
  CHECK(corpus.cut_rows == 0);
  CHECK(examples.counts().rare_label == 2);
  CHECK(examples.counts().used() == 200);
}

}  // namespace
}  // namespace gatework::test
