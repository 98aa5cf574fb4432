#include "gatework/io/labels.hpp"

#include <algorithm>

#include <doctest/doctest.h>

#include "gatework/nlp/corpus.hpp"
#include "io/tables.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

std::string table_with(const Strings& labels) {
  std::string table = "text,label\n";
  for (const std::string& label : labels) table += "words," + label + "\n";
  return table;
}

Corpus corpus_with(const Strings& labels, const ReadOptions& options = {}) {
  ScratchFolder folder;
  ExampleReader reader({folder.write("a.csv", table_with(labels))}, options, ReadPurpose::train);
  Tokenizer tokenizer({});
  return read_corpus(reader, tokenizer);
}

// Reads a file for each list of labels, as for a model that was trained with 0=fake,1=fake,2=real.
LabelMap applied_to(const Rows& files, const LabelMap& own_map = {}) {
  ScratchFolder folder;
  Strings sources;
  for (const Strings& labels : files) {
    sources.push_back(folder.write(std::to_string(sources.size()) + ".csv", table_with(labels)));
  }
  const DataSchema model = {.label_map = parse_label_map("0=fake,1=fake,2=real"),
                            .classes = {"fake", "real"}};
  ReadOptions options;
  options.label_map = own_map;
  options.model = model;
  ExampleReader reader(sources, options, ReadPurpose::eval);
  Tokenizer tokenizer({});
  read_corpus(reader, tokenizer);
  return reader.report().model_map;
}

TEST_CASE("a class has its commonest spelling, whatever the order of the labels") {
  Strings labels = {"FAKE", "FAKE", "REAL", "fake", "real"};
  do {
    CHECK(corpus_with(labels).classes == Strings{"FAKE", "real"});
  } while (std::ranges::next_permutation(labels).found);
  CHECK(corpus_with({"1.0", "1", "0.0", "0"}).classes == Strings{"0", "1"});
  CHECK(corpus_with({"cafe\u0301", "tea"}).classes == Strings{"caf\u00E9", "tea"});
  CHECK(corpus_with({"real", "real", "0", "x"}, {.label_map = parse_label_map("0=Real")}).classes ==
        Strings{"Real", "x"});
}

TEST_CASE("classes have the narrowest type that keeps their labels apart, and sort by value") {
  using enum LabelType;
  for (const auto& [sorted, type] :
       std::vector<std::pair<Strings, LabelType>>{{{"-1", "2", "10"}, integer},
                                                  {{"2.0", "10.0"}, real},
                                                  {{"1e-05", "0.5", "1"}, real},
                                                  {{"false", "TRUE"}, boolean},
                                                  {{"false", "half", "true"}, text},
                                                  {{"007", "10", "2"}, text},
                                                  {{"1.1", "1.10"}, text},
                                                  {{"12345678901234567890123", "2"}, text},
                                                  {{"1", "1e999"}, text},
                                                  {{"B", "a"}, text}}) {
    const Corpus corpus = corpus_with({sorted.rbegin(), sorted.rend()});
    CHECK(corpus.classes == sorted);
    CHECK(corpus.label_type == type);
    CHECK(corpus.labels.back() == 0);
  }
  const Corpus texts = corpus_with({"2", "10"}, {.text_labels = true});
  CHECK(texts.classes == Strings{"10", "2"});
  CHECK(texts.label_type == text);
}

TEST_CASE("a model's label map is reported, and may not merge all of a file's labels") {
  CHECK(format_label_map(applied_to({{"0", "2"}})) == "0=fake,2=real");
  CHECK(format_label_map(applied_to({{"0", "0.0"}})) == "0=fake");
  CHECK(applied_to({{"fake", "real"}}).empty());
  CHECK(applied_to({{"0", "1"}}, parse_label_map("0=fake,1=fake")).empty());
  check_refusal([] { applied_to({{"0", "1"}}); },
                {"0.csv", "0=fake,1=fake", "one class 'fake'", "ReadOptions::label_map"});
  check_refusal([] { applied_to({{"0", "2"}, {"0", "1"}}); }, {"1.csv", "one class"});
  check_refusal([] { applied_to({{"0"}, {"1"}}); }, {"0.csv, ", "1.csv", "one class"});
}

}  // namespace
}  // namespace gatework::test
