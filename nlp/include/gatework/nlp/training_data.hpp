// From data files to the rows that a classifier trains on, is validated on and is tested on.
#pragma once

#include <string>
#include <vector>

#include "gatework/nlp/corpus.hpp"
#include "gatework/nlp/recipe.hpp"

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
};

// What happened in reading some sources, for the caller to pass on to the user.
struct ReadReport {
  RowCounts rows;
  std::int64_t cut_rows = 0;
  std::vector<ChosenColumns> columns;
  std::vector<std::string> warnings;
};

ReadReport report_of(const ExampleReader& reader, std::int64_t cut_rows);

struct TrainingData {
  DataSchema schema;
  Vocabulary vocabulary;  // from the training rows alone
  EncodedRows train;
  EncodedRows valid;
  EncodedRows test;
  std::vector<ReadReport> reports;  // for `train`, then for `valid` and `test` if they were given
};

TrainingData read_training_data(const DataSources& sources, const Recipe& recipe);

}  // namespace gatework
