// The kinds of Featurizer, one for each of a recipe's FeatureRules, and what they have in common.
#pragma once

#include "gatework/nlp/featurizer.hpp"

namespace gatework {

struct FeatureFit {
  Recipe& recipe;
  const ChosenRows& rows;
  const FeatureOptions& options;
};

FittedFeatures fit_kind(const EmbeddingRules& rules, const FeatureFit& job);
FittedFeatures fit_kind(const TfidfRules& rules, const FeatureFit& job);
FittedFeatures fit_kind(EncoderRules& rules, const FeatureFit& job);

std::shared_ptr<Featurizer> read_kind(const EmbeddingRules& rules, const StoredFeatures& stored);
std::shared_ptr<Featurizer> read_kind(const TfidfRules& rules, const StoredFeatures& stored);
std::shared_ptr<Featurizer> read_kind(const EncoderRules& rules, const StoredFeatures& stored);

// Throws if the recipe cannot be fitted with these options, whatever the rows.
void check_features(const Recipe& recipe, const FeatureOptions& options);
// Passes progress on, as that of the "training" rows, for instance.
TaskProgress progress_of(const TaskProgress& on_progress, const char* part);
// Its vocabularies, and its `idf` if it should have one.
Dictionary read_dictionary(const StoredFeatures& stored, bool has_idf);
// Gives the recipe's embedding the width of a file of word vectors, and adds the file's first words
// to the vocabularies if the recipe says so.
Pretrained adopt_vectors(const std::string& path, Recipe& recipe,
                         std::vector<Vocabulary>& vocabularies);
// With their labels and passages, and nothing else yet.
EncodedRows start_encoding(const ChosenRows& rows);
// A zero for each token of each column of a corpus's first row.
Shares no_shares(const Corpus& corpus);

}  // namespace gatework
