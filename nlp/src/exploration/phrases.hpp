// The most frequent and the most telling words, pairs and triples.
#pragma once

#include "gatework/nlp/exploration.hpp"

namespace gatework {

// Fills `words` and the lists of phrases, given a summary for each class. The corpus has one
// column.
void find_phrases(const Corpus& corpus, const Vocabulary& forms, Exploration& result);

}  // namespace gatework
