#include <algorithm>
#include <cmath>
#include <set>

#include <doctest/doctest.h>

#include "gatework/nlp/corpus.hpp"
#include "support/errors.hpp"

namespace gatework::test {
namespace {

using Numbers = std::vector<std::int64_t>;

// Row r has the text numbered r % distinct_texts.
Corpus corpus_of(const Numbers& class_sizes, std::size_t distinct_texts = SIZE_MAX) {
  Corpus corpus;
  for (const std::int64_t size : class_sizes) {
    corpus.labels.insert(corpus.labels.end(), size, std::ssize(corpus.classes));
    corpus.classes.emplace_back();
  }
  for (std::int64_t row = 0; row < corpus.size(); ++row) {
    corpus.hashes.push_back(row % distinct_texts);
  }
  return corpus;
}

Numbers class_sizes(const Corpus& corpus, const Numbers& rows) {
  Numbers sizes(corpus.classes.size());
  for (const std::int64_t row : rows) ++sizes[corpus.labels[row]];
  return sizes;
}

TEST_CASE("each class is split 80/10/10, and each row is used once") {
  const Corpus corpus = corpus_of({200, 50});
  const Split split = split_by_class(corpus, {});
  CHECK(class_sizes(corpus, split.train) == Numbers{160, 40});
  CHECK(class_sizes(corpus, split.valid) == Numbers{20, 5});
  CHECK(class_sizes(corpus, split.test) == Numbers{20, 5});
  std::set<std::int64_t> rows;
  for (const Numbers& part : {split.train, split.valid, split.test})
    rows.insert(part.begin(), part.end());
  CHECK(rows.size() == 250);
}

TEST_CASE("the seed decides the split") {
  const Corpus corpus = corpus_of({100, 100});
  CHECK(split_by_class(corpus, {.seed = 1}).test == split_by_class(corpus, {.seed = 1}).test);
  CHECK(split_by_class(corpus, {.seed = 1}).test != split_by_class(corpus, {.seed = 2}).test);
}

TEST_CASE("a fraction of 0 turns that part off") {
  const Split split = split_by_class(corpus_of({50, 50}), {.valid_fraction = 0});
  CHECK(split.valid.empty());
  CHECK(split.test.size() == 10);
}

TEST_CASE("equal texts stay on one side, even under different labels") {
  const Corpus corpus = corpus_of({150, 150}, 70);
  const Split split = split_by_class(corpus, {});
  std::size_t texts = 0;
  for (const Numbers& part : {split.train, split.valid, split.test}) {
    std::set<std::uint64_t> hashes;
    for (const std::int64_t row : part) hashes.insert(corpus.hashes[row]);
    CHECK_FALSE(hashes.empty());
    texts += hashes.size();
  }
  CHECK(texts == 70);
}

TEST_CASE("groups stay on one side, and so do groups that share a text") {
  Corpus corpus = corpus_of({200, 200}, 390);  // the first ten rows' texts come again at the end
  for (std::int64_t row = 0; row < 400; ++row) corpus.groups.push_back(1 + row / 5);
  for (const std::uint64_t seed : {1, 2, 3, 4, 5}) {
    const Split split = split_by_class(corpus, {0.3, 0.3, seed});
    std::size_t groups = 0;
    std::size_t texts = 0;
    for (const Numbers& part : {split.train, split.valid, split.test}) {
      std::set<std::uint64_t> own_groups;
      std::set<std::uint64_t> own_texts;
      for (const std::int64_t row : part) {
        own_groups.insert(corpus.groups[row]);
        own_texts.insert(corpus.hashes[row]);
      }
      groups += own_groups.size();
      texts += own_texts.size();
    }
    CHECK(groups == 80);
    CHECK(texts == 390);
    CHECK(class_sizes(corpus, split.test) == Numbers{60, 60});
  }
}

TEST_CASE("every class keeps a training row") {
  const Corpus corpus = corpus_of({1, 2, 3});
  const Split split = split_by_class(corpus, {.valid_fraction = 0.45, .test_fraction = 0.5});
  CHECK(class_sizes(corpus, split.train) == Numbers{1, 1, 1});
}

TEST_CASE("a small class gives a test row and then a validation row, while two rows remain") {
  const Corpus corpus = corpus_of({1000, 4, 3, 2});
  const Split split = split_by_class(corpus, {});
  CHECK(class_sizes(corpus, split.test) == Numbers{100, 1, 1, 0});
  CHECK(class_sizes(corpus, split.valid) == Numbers{100, 1, 0, 0});
  CHECK(class_sizes(corpus, split.train) == Numbers{800, 2, 2, 2});
  CHECK(class_sizes(corpus, split_by_class(corpus, {.test_fraction = 0}).valid) ==
        Numbers{100, 1, 1, 0});
}

TEST_CASE("a small class whose texts are all repeated gives the least repeated ones") {
  Corpus corpus = corpus_of({11, 100});
  std::ranges::copy(Numbers{0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2}, corpus.hashes.begin());
  for (const std::uint64_t seed : {1, 2, 3, 4, 5}) {
    const Split split = split_by_class(corpus, {.seed = seed});
    CHECK(class_sizes(corpus, split.test) == Numbers{2, 10});
    CHECK(class_sizes(corpus, split.valid) == Numbers{3, 10});
  }
}

TEST_CASE("impossible fractions are refused") {
  for (const double fraction : {-0.1, 0.9, std::nan("")}) {
    check_refusal([&] { split_by_class(corpus_of({5, 5}), {.test_fraction = fraction}); },
                  {"::test_fraction"});
  }
}

}  // namespace
}  // namespace gatework::test
