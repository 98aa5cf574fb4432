// A classifier's predictions, and how they compare with labels.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/core/metrics.hpp"
#include "gatework/core/safetensors.hpp"
#include "gatework/io/reading.hpp"

namespace gatework {

struct Prediction {
  std::vector<float> probabilities;  // for each class
  std::int32_t label = 0;            // the likeliest
  // The text has no word that the model knows, so `probabilities` are the classes' shares of the
  // training rows.
  bool uninformed = false;
  bool cut = false;  // at the recipe's token limit, so that its end was not read at all
};

// Enough of a row for a person to know it by.
struct Passage {
  std::string place;  // file:line
  std::string text;   // its beginning
};

struct Mistake {
  Passage passage;
  std::int32_t label = 0;
  std::int32_t predicted = 0;
  float confidence = 0;
};

// The classes that a high accuracy can hide.
struct ClassGaps {
  std::vector<std::string> without_rows;
  std::vector<std::string> never_predicted;  // though they have rows

  // `row` is what to call one of the rows, such as "test row".
  [[nodiscard]] std::vector<std::string> warnings(std::string_view row) const;
};

class Evaluation {
 public:
  // `training_rows` of each class, if they were weighted equally, may explain lopsided answers.
  explicit Evaluation(std::vector<std::string> classes,
                      std::vector<std::int64_t> training_rows = {});

  // Without a passage, a mistake is counted but not kept.
  void add(const Prediction& prediction, std::int32_t label, const Passage* passage);

  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }
  [[nodiscard]] const Outcomes& outcomes() const { return outcomes_; }
  [[nodiscard]] const ConfusionMatrix& confusion() const { return outcomes_.confusion(); }
  // The twenty most confident, in order.
  [[nodiscard]] const std::vector<Mistake>& mistakes() const { return mistakes_; }
  [[nodiscard]] ClassGaps gaps() const;
  // Signs that the scores are not what they seem: unknown words, reversed labels, lopsided answers,
  // and the gaps.
  [[nodiscard]] std::vector<std::string> warnings() const;

  ReadReport report;  // of the files, if it read any

 private:
  [[nodiscard]] std::optional<std::string> lopsided_warning(Index k) const;

  std::vector<std::string> classes_;
  std::vector<std::int64_t> training_rows_;
  Outcomes outcomes_;
  std::vector<Mistake> mistakes_;
  std::int64_t uninformed_ = 0;
};

// How a classifier did on rows that it had not learnt from.
struct Scorecard {
  std::int64_t rows = 0;
  double accuracy = 0;
  double majority_rate = 0;
  bool on_test_rows = true;  // or else on those for validation
  ClassGaps gaps;

  static Scorecard of(const Evaluation& scored, bool on_test_rows);
  // A model file may have none.
  static std::optional<Scorecard> read(const SafetensorsFile& file);
  void write(SafetensorsWriter& writer) const;

  [[nodiscard]] const char* kind_of_row() const {
    return on_test_rows ? "test row" : "validation row";
  }
  [[nodiscard]] std::vector<std::string> warnings() const { return gaps.warnings(kind_of_row()); }
};

}  // namespace gatework
