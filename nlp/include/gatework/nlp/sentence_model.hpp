// A pretrained BERT or DistilBERT, with its word pieces and its sentence-transformers modules.
#pragma once

#include <memory>
#include <string>

#include "gatework/core/network.hpp"
#include "gatework/nlp/recipe.hpp"
#include "gatework/nlp/word_pieces.hpp"

namespace gatework {

// It never changes, so threads may share it.
struct SentenceModel {
  WordPieces pieces;
  std::unique_ptr<const Network> network;  // from word pieces to a vector for each text
  int max_tokens = 0;                      // word pieces, with the two special ones
};

// From a folder, or else from Hugging Face's cache, to which it is downloaded if need be. Sets the
// revision and the digest in `rules`; if that had a digest already, other files are refused. The
// precision is the one that it prefers.
SentenceModel load_sentence_model(EncoderRules& rules, Backend& backend,
                                  Precision precision = Precision::fp32,
                                  const TaskProgress& on_progress = {});

}  // namespace gatework
