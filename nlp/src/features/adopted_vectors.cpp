// Starts a model's embeddings from a file of word vectors.

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "features/kinds.hpp"
#include "features/pieces.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/io/unicode.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

// For each entry, its own vector, or else that of the first word that is the same in lower case.
std::vector<std::int32_t> match(const Vocabulary& vocabulary, const Vocabulary& words) {
  std::vector<std::int32_t> word_of(vocabulary.size());
  for (std::int32_t entry = 0; entry < vocabulary.size(); ++entry) {
    const std::string_view text = vocabulary.word(entry);
    word_of[entry] = is_plain_word(text) ? words.find(text) : Vocabulary::unknown;
  }
  for (std::int32_t word = 0; word < words.size(); ++word) {
    const std::int32_t entry = vocabulary.find(unicode::lower(words.word(word)));
    if (entry == Vocabulary::unknown || !is_plain_word(words.word(word))) continue;
    if (word_of[entry] == Vocabulary::unknown) word_of[entry] = word;
  }
  return word_of;
}

}  // namespace

Pretrained adopt_vectors(const std::string& path, Recipe& recipe,
                         std::vector<Vocabulary>& vocabularies) {
  const int vector_words = std::get<EmbeddingRules>(recipe.features).vocabulary.vector_words;
  const auto trained_sizes =
      vocabularies | std::views::transform(&Vocabulary::size) | std::ranges::to<std::vector>();

  Tokenizer tokenizer(recipe.text);
  std::int64_t words_met = 0;
  Pretrained pretrained;
  pretrained.vectors = read_word_vectors(path, [&](std::string_view word) {
    const std::string lower = unicode::lower(word);
    if (words_met++ < vector_words) {
      const std::vector<std::string> tokens = tokenizer.tokenize(word);
      if (tokens.size() == 1 && (tokens[0] == word || tokens[0] == lower)) {
        for (Vocabulary& vocabulary : vocabularies) vocabulary.add(tokens[0]);
      }
    }
    return std::ranges::any_of(vocabularies, [&](const Vocabulary& known) {
      return known.find(word) != Vocabulary::unknown || known.find(lower) != Vocabulary::unknown;
    });
  });

  for (std::size_t column = 0; column < vocabularies.size(); ++column) {
    const Vocabulary& vocabulary = vocabularies[column];
    const auto& word_of =
        pretrained.word_of.emplace_back(match(vocabulary, pretrained.vectors.words));
    for (std::int32_t entry = 0; entry < trained_sizes[column]; ++entry) {
      pretrained.training_words += is_plain_word(vocabulary.word(entry)) ? 1 : 0;
      pretrained.covered_words += word_of[entry] == Vocabulary::unknown ? 0 : 1;
    }
    pretrained.added_words += vocabulary.size() - trained_sizes[column];
  }
  if (pretrained.covered_words == 0) {
    throw Error(fmt::format(
        "{}: none of its {} words is in the training rows; check that it is for their language",
        printable(path), pretrained.vectors.words_in_file));
  }
  if (Embedding::Settings* embedding = recipe.embedding())
    embedding->width = pretrained.vectors.width;
  return pretrained;
}

}  // namespace gatework
