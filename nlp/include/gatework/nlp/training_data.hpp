// From data files to the rows that a classifier trains on, is validated on and is tested on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gatework/nlp/audit.hpp"
#include "gatework/nlp/encoder.hpp"
#include "gatework/nlp/word_vectors.hpp"

namespace gatework {

// Each source is PATH, "-" or LABEL=PATH.
struct DataSources {
  std::vector<std::string> train;
  std::vector<std::string> valid;
  std::vector<std::string> test;
  // The shares of `train` to hold out where there are no such sources. 0 turns a part off.
  double valid_fraction = 0.1;
  double test_fraction = 0.1;
  ReadOptions options;
  std::string vectors;         // a file of word vectors, or none
  bool keep_passages = false;  // so that mistakes can be shown
};

// Everything about a model except its weights.
struct ModelDescription {
  Recipe recipe;
  DataSchema schema;
  std::vector<std::int64_t> class_rows;  // how many training rows each class had
  Dictionary dictionary;
};

struct Pretrained {
  WordVectors vectors;
  std::vector<std::vector<std::int32_t>> word_of;  // for each entry of each vocabulary, or unknown
  std::int64_t training_words = 0;
  std::int64_t covered_words = 0;  // those of them that have a vector
  std::int64_t added_words = 0;    // from the top of the file
};

struct TrainingData {
  ModelDescription model;  // whose recipe is fitted to the classes and the vectors
  std::optional<Pretrained> pretrained;
  EncodedRows train;
  EncodedRows valid;
  EncodedRows test;
  std::vector<ReadReport> reports;  // for `train`, then for `valid` and `test` if they were given
  Audit audit;
};

TrainingData read_training_data(const DataSources& sources, const Recipe& recipe);

}  // namespace gatework
