#include "gatework/nlp/featurizer.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "features/kinds.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

std::string vocabulary_name(std::size_t column) { return fmt::format("vocabulary{}", column + 1); }

std::string join_lines(const Vocabulary& words) {
  std::string text;
  text.reserve(words.bytes() + words.size());
  for (std::int32_t id = 0; id < words.size(); ++id)
    text.append(id == 0 ? "" : "\n").append(words.word(id));
  return text;
}

}  // namespace

Index Dictionary::entries() const {
  Index sum = 0;
  for (const Vocabulary& vocabulary : vocabularies) sum += vocabulary.size();
  return sum;
}

void Dictionary::write(SafetensorsWriter& writer) const {
  for (std::size_t at = 0; at < vocabularies.size(); ++at) {
    writer.add_text(vocabulary_name(at), join_lines(vocabularies[at]));
  }
  if (!idf.empty()) writer.add_floats("idf", idf);
  if (!pca) return;
  writer.add_floats("pca.mean", pca->mean);
  writer.add_array("pca.axes", {pca->components(), std::ssize(pca->mean)}, pca->axes);
  writer.add_floats("pca.shares", pca->shares);
}

Dictionary read_dictionary(const StoredFeatures& stored, bool has_idf) {
  const SafetensorsFile& file = stored.file;
  Dictionary dictionary;
  for (std::size_t at = 0; at < stored.columns; ++at) {
    Vocabulary& vocabulary = dictionary.vocabularies.emplace_back();
    for (const auto line : std::views::split(file.text(vocabulary_name(at)), '\n')) {
      const std::int32_t next_id = vocabulary.size();
      const std::int32_t id = vocabulary.add(std::string_view(line));
      if (id != next_id) file.fail("its vocabulary lists a word twice");
    }
  }
  if (!has_idf) return dictionary;
  append(dictionary.idf, file.floats("idf"));
  if (dictionary.idf.empty()) file.fail("its table of n-grams has the wrong size");
  return dictionary;
}

FittedFeatures fit_featurizer(Recipe& recipe, const ChosenRows& rows,
                              const FeatureOptions& options) {
  check_features(recipe, options);
  return std::visit([&](auto& rules) { return fit_kind(rules, {recipe, rows, options}); },
                    recipe.features);
}

void check_features(const Recipe& recipe, const FeatureOptions& options) {
  if (recipe.find<EncoderRules>() != nullptr && options.backend == nullptr) {
    throw Error("a recipe with an [encoder] needs a Backend");
  }
  if (!options.vectors.empty() && recipe.find<EmbeddingRules>() == nullptr) {
    throw Error(fmt::format("the recipe {} has no embedding for {} to fill", excerpt(recipe.name),
                            setting::vectors.name()));
  }
  const auto* learner = recipe.find<LearnerSettings>();
  if (recipe.find<TfidfRules>() != nullptr && (learner == nullptr || !is_linear(learner->kind))) {
    throw Error(
        "TF-IDF needs a linear learner: set learner.kind to pa1, pa2, logistic, ridge or svm");
  }
}

std::shared_ptr<const Featurizer> read_featurizer(const StoredFeatures& stored) {
  return std::visit([&](const auto& rules) { return read_kind(rules, stored); },
                    stored.recipe.features);
}

TaskProgress progress_of(const TaskProgress& on_progress, const char* part) {
  return [&on_progress, part](std::string_view task, double done) {
    if (on_progress) on_progress(fmt::format("{} the {} rows", task, part), done);
  };
}

EncodedRows start_encoding(const ChosenRows& rows) {
  const Corpus& corpus = rows.corpus;
  EncodedRows encoded;
  for (const std::int64_t row : rows.numbers) {
    encoded.labels.push_back(corpus.labels[row]);
    if (!corpus.passages.empty()) encoded.passages.push_back(corpus.passages[row]);
  }
  encoded.is_informed.resize(encoded.size());
  encoded.is_cut.resize(encoded.size());
  return encoded;
}

Shares no_shares(const Corpus& corpus) {
  Shares shares;
  shares.reserve(corpus.columns.size());
  for (const TokenRows& column : corpus.columns) shares.emplace_back(column.row(0).size());
  return shares;
}

std::vector<Examples> EncodedRows::view() const {
  std::vector<Examples> examples;
  examples.reserve(inputs.size());
  for (const auto& [rows, features, weights, lexicon] : inputs) {
    examples.push_back({.offsets = rows.offsets,
                        .tokens = rows.tokens,
                        .features = features,
                        .labels = labels,
                        .lexicon = lexicon.get(),
                        .weights = weights});
  }
  return examples;
}

std::int64_t EncodedRows::count_cut() const { return std::ranges::count(is_cut, true); }

}  // namespace gatework
