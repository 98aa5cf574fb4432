// A pretrained BERT or DistilBERT, with its word pieces and its sentence-transformers modules.
#pragma once

#include <memory>
#include <string>

#include "gatework/core/transformer.hpp"
#include "gatework/nlp/recipe.hpp"
#include "gatework/nlp/word_pieces.hpp"

namespace gatework {

// It never changes, so threads may share it.
struct SentenceModel {
  WordPieces pieces;
  std::shared_ptr<const TransformerWeights> weights;
  int max_tokens = 0;  // word pieces, with the two special ones
};

// From a folder, or else from Hugging Face's cache, to which it is downloaded if need be. Sets the
// revision and the digest in `rules`; if that had a digest already, other files are refused.
SentenceModel load_sentence_model(EncoderRules& rules, Backend& backend,
                                  const TaskProgress& on_progress = {});

}  // namespace gatework
