// Starts a model's embeddings from a file of word vectors.
#pragma once

#include "gatework/nlp/training_data.hpp"

namespace gatework {

// Gives the recipe's embedding the file's width, adds the file's first words to the vocabularies if
// the recipe says so, and fills data.pretrained.
void adopt_vectors(const std::string& path, TrainingData& data);

}  // namespace gatework
