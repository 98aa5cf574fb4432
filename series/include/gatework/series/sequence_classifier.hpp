// Gives a class to each sequence of numbers, or to each of its steps.
#pragma once

#include "gatework/series/sequence_data.hpp"

namespace gatework {

class SequenceClassifier : public NetworkModel<SequenceClassifier, SequenceRules> {
 public:
  SequenceClassifier(const SequenceData& data, Backend& backend);

  // With the columns and classes that it was trained on.
  [[nodiscard]] SequenceFile read(const std::vector<std::string>& sources,
                                  const ReadOptions& options, ReadPurpose purpose) const {
    return read_sequences(sources, options, recipe().rules, schema_, purpose);
  }
  // One for each of the set's answers.
  std::vector<Prediction> predict(const SequenceSet& set);
  Evaluation evaluate(const SequenceSet& set);

  [[nodiscard]] const SequenceSchema& schema() const { return schema_; }
  [[nodiscard]] const std::vector<std::string>& classes() const { return schema_.labels.classes; }
  [[nodiscard]] const std::optional<Scorecard>& scorecard() const { return scorecard_; }

 private:
  friend NetworkModel;

  SequenceClassifier(const SafetensorsFile& file, Backend& backend);
  void build(Backend& backend);
  void write(SafetensorsWriter& writer) const;
  std::vector<EpochReport> learn(const SequenceData& data, const TrainingOptions& options);

  SequenceSchema schema_;
  std::optional<Scorecard> scorecard_;
};

}  // namespace gatework
