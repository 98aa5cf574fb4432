// Starts a model's embeddings from a file of word vectors.
#pragma once

#include "gatework/nlp/featurizer.hpp"

namespace gatework {

// Gives the recipe's embedding the file's width, and adds the file's first words to the
// vocabularies if the recipe says so.
Pretrained adopt_vectors(const std::string& path, Recipe& recipe,
                         std::vector<Vocabulary>& vocabularies);

}  // namespace gatework
