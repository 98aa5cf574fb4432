// What the training rows teach before any training: vocabularies and n-gram statistics.
#include <algorithm>

#include "encoding/pieces.hpp"
#include "encoding/terms.hpp"
#include "gatework/nlp/encoder.hpp"

namespace gatework {
namespace {

// The most frequent first, and ties in byte order.
Vocabulary build_vocabulary(const Recipe& recipe, const TokenRows& column, const Vocabulary& forms,
                            std::span<const std::int64_t> rows) {
  LargeVector<std::int64_t> form_counts(forms.size());
  for (const std::int64_t row : rows) {
    const std::span<const std::int32_t> all = column.row(row);
    for (const std::int32_t form : all.first(std::min<Index>(all.size(), recipe.text.max_tokens))) {
      ++form_counts[form];
    }
  }
  Vocabulary pieces;
  LargeVector<std::int64_t> counts;
  for (std::int32_t form = 0; form < forms.size(); ++form) {
    if (form_counts[form] == 0) continue;
    for (const std::string& piece : pieces_of(forms.word(form), recipe)) {
      const std::int32_t id = pieces.add(piece);
      counts.resize(pieces.size());
      counts[id] += form_counts[form];
    }
  }
  LargeVector<std::pair<std::int64_t, std::string_view>> ranking;
  for (std::int32_t id = 0; id < pieces.size(); ++id) {
    if (counts[id] >= recipe.vocabulary.min_count)
      ranking.emplace_back(-counts[id], pieces.word(id));
  }
  std::ranges::sort(ranking);

  Vocabulary vocabulary;
  if (recipe.vocabulary.unknown_token) vocabulary.add(unknown_entry);
  int room = recipe.vocabulary.max_words - vocabulary.size();
  for (const auto& [rank, piece] : ranking) {
    if (is_plain_word(piece) && room == 0) continue;
    room -= is_plain_word(piece) ? 1 : 0;
    vocabulary.add(piece);
  }
  return vocabulary;
}

// For the rows of a table that is sized to suit the texts.
LargeVector<float> hashed_idf(NgramRules rules, const Corpus& corpus, const Vocabulary& forms,
                              std::span<const std::int64_t> rows) {
  // Eight rows for a token leave most n-grams a row of their own. Many classes must make do with
  // fewer, to keep the table within eight times its size for two.
  Index wanted = 1024;
  for (const TokenRows& column : corpus.columns) {
    for (const std::int64_t row : rows) wanted += 8 * std::ssize(column.row(row));
  }
  const Index logits = logits_for(std::ssize(corpus.classes));
  const Index size =
      std::min<Index>(wanted, divide_up(Index{8} * rules.max_rows, std::max<Index>(logits, 8)));
  LargeVector<float> idf;
  for (const Index texts :
       TermCounter(hashed_terms(rules, size)).count_texts(corpus, forms, rows, size)) {
    idf.push_back(idf_of(texts, std::ssize(rows)));
  }
  return idf;
}

Dictionary list_terms(const Recipe& recipe, const Corpus& corpus, const Vocabulary& forms,
                      std::span<const std::int64_t> rows) {
  Vocabulary all;
  TermCounter counter(listed_terms(*recipe.tfidf, recipe.text.max_tokens,
                                   [&all](std::string_view term) { return all.add(term); }));
  const LargeVector<std::int32_t> texts_with = counter.count_texts(corpus, forms, rows, 0);
  const bool keeps_all = recipe.tfidf->min_texts == 1;
  Dictionary dictionary;
  Vocabulary& kept = dictionary.vocabularies.emplace_back();
  for (std::int32_t term = 0; term < all.size(); ++term) {
    if (texts_with[term] < recipe.tfidf->min_texts) continue;
    dictionary.idf.push_back(idf_of(texts_with[term], std::ssize(rows)));
    if (!keeps_all) kept.add(all.word(term));
  }
  if (keeps_all) kept = std::move(all);
  return dictionary;
}

}  // namespace

Index Dictionary::vector_width() const {
  return pca ? pca->components() : sentences->network->output().width;
}

Index Dictionary::entries() const {
  Index sum = 0;
  for (const Vocabulary& vocabulary : vocabularies) sum += vocabulary.size();
  return sum;
}

Dictionary build_dictionary(const Recipe& recipe, const Corpus& corpus, const Vocabulary& forms,
                            std::span<const std::int64_t> rows) {
  if (recipe.tfidf) return list_terms(recipe, corpus, forms, rows);
  Dictionary dictionary;
  for (const TokenRows& column : corpus.columns) {
    dictionary.vocabularies.push_back(build_vocabulary(recipe, column, forms, rows));
  }
  if (recipe.ngrams.enabled) dictionary.idf = hashed_idf(recipe.ngrams, corpus, forms, rows);
  return dictionary;
}

}  // namespace gatework
