// What the training rows teach before any training: vocabularies and n-gram statistics.
#include <algorithm>

#include "encoding/ngrams.hpp"
#include "encoding/pieces.hpp"
#include "gatework/nlp/encoder.hpp"

namespace gatework {
namespace {

// The most frequent first, and ties in byte order.
Vocabulary build_vocabulary(const Recipe& recipe, const TokenRows& column, const Vocabulary& forms,
                            std::span<const std::int64_t> rows) {
  std::vector<std::int64_t> form_counts(forms.size());
  for (const std::int64_t row : rows) {
    const std::span<const std::int32_t> all = column.row(row);
    for (const std::int32_t form : all.first(std::min<Index>(all.size(), recipe.text.max_tokens))) {
      ++form_counts[form];
    }
  }
  Vocabulary pieces;
  std::vector<std::int64_t> counts;
  for (std::int32_t form = 0; form < forms.size(); ++form) {
    if (form_counts[form] == 0) continue;
    for (const std::string& piece : pieces_of(forms.word(form), recipe)) {
      const std::int32_t id = pieces.add(piece);
      counts.resize(pieces.size());
      counts[id] += form_counts[form];
    }
  }
  std::vector<std::pair<std::int64_t, std::string_view>> ranking;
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

}  // namespace

Index Dictionary::entries() const {
  Index sum = 0;
  for (const Vocabulary& vocabulary : vocabularies) sum += vocabulary.size();
  return sum;
}

Dictionary build_dictionary(const Recipe& recipe, const Corpus& corpus, const Vocabulary& forms,
                            std::span<const std::int64_t> rows) {
  Dictionary dictionary;
  for (const TokenRows& column : corpus.columns) {
    dictionary.vocabularies.push_back(build_vocabulary(recipe, column, forms, rows));
  }
  if (recipe.ngrams.enabled) dictionary.idf = fit_idf(recipe.ngrams, corpus, forms, rows);
  return dictionary;
}

}  // namespace gatework
