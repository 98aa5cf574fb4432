// From data files to the rows that a classifier trains on, is validated on and is tested on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gatework/nlp/audit.hpp"
#include "gatework/nlp/encoder.hpp"
#include "gatework/nlp/split.hpp"
#include "gatework/nlp/word_vectors.hpp"

namespace gatework {

// Each source is PATH, "-" or LABEL=PATH.
struct DataSources {
  std::vector<std::string> train;
  std::vector<std::string> valid;
  std::vector<std::string> test;
  // The shares of `train` to hold out where there are no such sources. 0 turns a part off, and
  // none leaves it to the recipe.
  std::optional<double> valid_fraction;
  std::optional<double> test_fraction;
  ReadOptions options;
  std::string vectors;                 // a file of word vectors, or none
  bool keep_passages = false;          // so that mistakes can be shown
  const CorpusSplit* split = nullptr;  // of an earlier reading of the same sources, to be kept
};

// Everything about a model except its weights.
struct ModelDescription {
  Recipe recipe;
  DataSchema schema;
  std::vector<std::int64_t> class_rows;  // how many training rows each class had
  Dictionary dictionary;

  // Class k's label, in its own type.
  [[nodiscard]] LabelValue label(std::size_t k) const;
  // Of the training rows, which is the answer for a text with no known word.
  [[nodiscard]] std::vector<float> class_shares() const;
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
  CorpusSplit split;

  // If the recipe has components, fits them on the training rows and reduces all the rows to them.
  void fit_pca();
};

// A recipe with an [encoder] needs a Backend, which must outlive the result. Each text is encoded
// here, once.
TrainingData read_training_data(const DataSources& sources, const Recipe& recipe,
                                Backend* backend = nullptr, const TaskProgress& on_progress = {});

}  // namespace gatework
