// A transformer's weights, from the names that Hugging Face's BERT and DistilBERT give them.
#pragma once

#include "gatework/core/safetensors.hpp"
#include "gatework/core/transformer.hpp"

namespace gatework {

struct BertShape {
  bool is_distilled = false;
  Index blocks = 0;
  Index heads = 0;
  Index width = 0;
  Index inner_width = 0;
  Index vocabulary = 0;
  Index positions = 0;
  float epsilon = 0;
};

// It takes the first position. `with_pooler` adds BERT's dense layer and tanh after that.
TransformerWeights read_bert(const SafetensorsFile& file, const BertShape& shape, bool with_pooler,
                             Backend& backend);

// A layer whose names begin with `name`. One without a bias gets zeros.
TransformerWeights::Linear read_linear_layer(const SafetensorsFile& file, const std::string& name,
                                             Index inputs, Index outputs, Backend& backend);

}  // namespace gatework
