// Trains several recipes on one split of the data, and scores them side by side.
#pragma once

#include "gatework/nlp/classifier.hpp"

namespace gatework {

struct Contest {
  std::vector<Recipe> recipes;
  // Those that are blended as a last entry. They are trained even if they are not among the
  // recipes.
  std::vector<Recipe> blended;
};

// `names` are recipes or "blend". None means every built-in one that needs no download, and the
// blend. Each change goes to the recipes that have its key.
Contest plan_contest(std::vector<std::string> names, std::span<const std::string> changes);

struct Entry {
  std::string name;
  Evaluation test;
  Score validation;             // of no examples if there are no such rows
  double training_seconds = 0;  // with reading and encoding
  double texts_per_second = 0;  // from text to probabilities, on 300 rows after 300 others
  Index bytes = 0;              // of its file, without any encoder
  Precision precision = Precision::fp32;
};

struct Comparison {
  std::vector<ReadReport> reports;
  Audit audit;
  std::array<Index, 3> rows = {};     // to train on, to validate and to test
  std::vector<Entry> entries;         // the first is the majority class
  std::vector<std::string> failures;  // of the recipes that have no entry
  // The most accurate on the validation rows, with ties going to the lower loss.
  std::size_t winner = 0;  // 0 if there are no such rows
  std::optional<Classifier> best;
};

// `observer_for` is called as each recipe's turn comes. The sources are read again for a recipe
// that makes other tokens than the last, so they must not be pipes.
Comparison compare(DataSources sources, const Contest& contest, Backend& backend,
                   const std::function<TrainingObserver(const Recipe&)>& observer_for);

}  // namespace gatework
