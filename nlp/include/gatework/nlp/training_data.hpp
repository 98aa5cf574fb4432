// From a user's files to what a model trains on, in stages: read, split, fit or reuse a Featurizer,
// and encode. `read_training_data` does them all.
#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "gatework/io/split.hpp"
#include "gatework/nlp/audit.hpp"
#include "gatework/nlp/featurizer.hpp"

namespace gatework {

// Everything about a model except its weights.
struct ModelDescription {
  Recipe recipe;
  DataSchema schema;
  std::vector<std::int64_t> class_rows;  // how many training rows each class had
  std::shared_ptr<const Featurizer> featurizer;

  [[nodiscard]] const Dictionary& dictionary() const { return featurizer->dictionary(); }
  // Class k's label, in its own type.
  [[nodiscard]] LabelValue label(std::size_t k) const;
  // Of the training rows, which is the answer for a text with no known word.
  [[nodiscard]] std::vector<float> class_shares() const;
};

// The sources as tokens. One reading serves every split, and every recipe that it `suits`.
class TextData {
 public:
  // With a second thread, the audit runs beside the later stages.
  TextData(DataSources from, const Recipe& recipe, int threads = 1)
      : TextData(std::move(from), recipe, nullptr, threads) {}
  // With the columns and classes of a model that exists already.
  TextData(DataSources from, const ModelDescription& model, int threads = 1)
      : TextData(std::move(from), model.recipe, &model.schema, threads) {}
  TextData(const TextData&) = delete;
  TextData& operator=(const TextData&) = delete;

  // Whether the recipe makes the same tokens of a text.
  [[nodiscard]] bool suits(const Recipe& recipe) const;

  DataSources sources;
  TextRules rules;
  Tokenizer tokenizer;
  DataSchema schema;
  Corpus corpus;
  Corpus given_valid;  // these two have no rows unless they have sources of their own
  Corpus given_test;
  std::vector<ReadReport> reports;  // for each of the three that was read
  std::shared_future<Audit> audit;

 private:
  TextData(DataSources from, const Recipe& recipe, const DataSchema* model, int threads);
};

// Holds out the recipe's fractions, or the sources' own.
Split split_rows(const TextData& texts, const Recipe& recipe);

struct TrainingData {
  ModelDescription model;  // whose recipe is fitted to the classes and the vectors
  std::optional<Pretrained> pretrained;
  EncodedRows train;
  EncodedRows valid;
  EncodedRows test;
  std::vector<ReadReport> reports;  // for `train`, then for `valid` and `test` if they were given
  Audit audit;
};

// For a new model, whose Featurizer is fitted to the split's training rows.
TrainingData fit_and_encode(const TextData& texts, const Split& split, const Recipe& recipe,
                            const FeatureOptions& options = {});
// For a model that exists already, with its own Featurizer.
TrainingData encode_for(const TextData& texts, const Split& split, const ModelDescription& model,
                        const FeatureOptions& options = {});

// A recipe with an [encoder] needs a Backend, which must outlive the result. Each text is encoded
// here, once.
TrainingData read_training_data(const DataSources& sources, const Recipe& recipe,
                                Backend* backend = nullptr, const TaskProgress& on_progress = {});

}  // namespace gatework
