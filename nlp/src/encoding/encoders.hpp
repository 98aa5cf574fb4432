// The kinds of Encoder.
#pragma once

#include "gatework/nlp/encoder.hpp"

namespace gatework {

std::unique_ptr<Encoder> make_token_encoder(const Recipe& recipe, const Dictionary& dictionary);
std::unique_ptr<Encoder> make_tfidf_encoder(const Recipe& recipe, const Dictionary& dictionary);
std::unique_ptr<Encoder> make_vector_encoder(const Recipe& recipe, const Dictionary& dictionary,
                                             Backend& backend);

// A zero for each token of each column of a corpus's first row.
std::vector<std::vector<float>> no_shares(const Corpus& corpus);

}  // namespace gatework
