#include "gatework/nlp/corpus.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "corpus/text_hash.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"

namespace gatework {
namespace {

void drop_rows_of(std::span<const std::int32_t> dropped, Corpus& corpus) {
  EncodedRows rows;
  std::vector<std::uint64_t> hashes;
  for (std::int64_t row = 0; row < corpus.rows.size(); ++row) {
    if (std::ranges::binary_search(dropped, corpus.rows.labels[row])) continue;
    std::ranges::copy(corpus.rows.row(row), std::back_inserter(rows.tokens));
    rows.close_row(corpus.rows.labels[row]);
    hashes.push_back(corpus.hashes[row]);
  }
  corpus.rows = std::move(rows);
  corpus.hashes = std::move(hashes);
}

// Renumbers the classes by name, without the dropped ones.
void sort_classes(std::span<const std::int32_t> dropped, Corpus& corpus) {
  const std::vector<std::string> names = corpus.classes;
  for (const std::int32_t label : dropped) std::erase(corpus.classes, names[label]);
  std::ranges::sort(corpus.classes);
  for (std::int32_t& label : corpus.rows.labels) {
    label = std::ranges::lower_bound(corpus.classes, names[label]) - corpus.classes.begin();
  }
}

}  // namespace

Corpus read_corpus(ExampleReader& examples, const Tokenizer& tokenizer) {
  Corpus corpus{.words = tokenizer.stop_words()};
  std::vector<std::int32_t> labels_of_cut_rows;
  std::string scratch;
  while (const Example* example = examples.next()) {
    if (tokenizer.encode_adding(example->texts, corpus.words, corpus.rows.tokens)) {
      labels_of_cut_rows.push_back(example->label);
    }
    corpus.rows.close_row(example->label);
    corpus.hashes.push_back(hash_text(example->texts, scratch));
  }
  examples.require_usable_rows();
  corpus.classes = examples.classes();

  if (examples.purpose() == ReadPurpose::train) {
    const std::vector<std::int32_t> rare = examples.reject_rare_labels();
    if (!rare.empty()) drop_rows_of(rare, corpus);
    for (const std::int32_t label : rare) std::erase(labels_of_cut_rows, label);
    sort_classes(rare, corpus);
    if (corpus.classes.size() < 2) {
      throw Error(fmt::format(
          "{}: every row has the label {}, and training needs at least two classes; check "
          "--label, or add rows of another class",
          examples.file_names(), excerpt(corpus.classes.front())));
    }
  }
  corpus.cut_rows = std::ssize(labels_of_cut_rows);
  return corpus;
}

std::int64_t count_overlap(const Corpus& corpus, std::span<const std::int64_t> rows,
                           const Corpus& other) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(rows.size());
  for (const std::int64_t row : rows) hashes.push_back(corpus.hashes[row]);
  std::ranges::sort(hashes);
  return std::ranges::count_if(
      other.hashes, [&](std::uint64_t hash) { return std::ranges::binary_search(hashes, hash); });
}

Vocabulary build_vocabulary(const Corpus& corpus, std::span<const std::int64_t> rows) {
  std::vector<std::int64_t> counts(corpus.words.size());
  for (const std::int64_t row : rows) {
    for (const std::int32_t id : corpus.rows.row(row)) ++counts[id];
  }
  std::vector<std::pair<std::int64_t, std::string_view>> ranking;
  for (std::int32_t id = 0; id < corpus.words.size(); ++id) {
    if (counts[id] > 0) ranking.emplace_back(-counts[id], corpus.words.word(id));
  }
  std::ranges::sort(ranking);
  Vocabulary vocabulary;
  for (const auto& [rank, word] : ranking) vocabulary.add(word);
  return vocabulary;
}

EncodedRows encode_rows(const Corpus& corpus, std::span<const std::int64_t> rows,
                        const Vocabulary& vocabulary) {
  std::vector<std::int32_t> new_ids(corpus.words.size());
  for (std::int32_t id = 0; id < corpus.words.size(); ++id) {
    new_ids[id] = vocabulary.find(corpus.words.word(id));
  }
  std::size_t most_tokens = 0;
  for (const std::int64_t row : rows) most_tokens += corpus.rows.row(row).size();
  EncodedRows encoded;
  encoded.tokens.reserve(most_tokens);
  for (const std::int64_t row : rows) {
    for (const std::int32_t id : corpus.rows.row(row)) {
      if (new_ids[id] != Vocabulary::unknown) encoded.tokens.push_back(new_ids[id]);
    }
    encoded.close_row(corpus.rows.labels[row]);
  }
  return encoded;
}

std::vector<std::int64_t> all_rows(const Corpus& corpus) {
  std::vector<std::int64_t> rows(corpus.rows.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace gatework
