// The most frequent and the most telling words, pairs and triples.
#pragma once

#include "gatework/nlp/exploration.hpp"

namespace gatework {

// Fills `words` and the lists of phrases, given a summary for each class. `rows` are all the
// columns of the corpus, joined.
void find_phrases(const Corpus& corpus, const TokenRows& rows, const Vocabulary& forms,
                  Exploration& result);

}  // namespace gatework
