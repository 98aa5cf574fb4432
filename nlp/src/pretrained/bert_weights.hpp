// A network's layers and weights, from the names that Hugging Face's BERT and DistilBERT give them.
#pragma once

#include "gatework/core/network.hpp"

namespace gatework {

struct BertShape {
  bool is_distilled = false;
  int blocks = 0;
  int heads = 0;
  int width = 0;
  int inner_width = 0;
  int vocabulary = 0;
  int positions = 0;
  float epsilon = 0;
};

// It ends with the last block: at every position, or with `first_only` at the first.
std::unique_ptr<Network> read_bert(const SafetensorsFile& file, const BertShape& shape,
                                   bool first_only, Backend& backend);
// Adds BERT's dense layer and tanh.
void add_pooler(const SafetensorsFile& file, const BertShape& shape, Network& network);
// Adds a layer whose names begin with `name`. One without a bias gets zeros.
void add_dense(const SafetensorsFile& file, const std::string& name, int units, Network& network);

}  // namespace gatework
