// How well predictions match labels.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "gatework/kernels/view.hpp"

namespace gatework {

// A ratio with nothing to divide by is 0.
struct ClassMetrics {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  Index support = 0;  // examples that really are of the class
};

class ConfusionMatrix {
 public:
  explicit ConfusionMatrix(Index classes) : classes_(classes), counts_(classes * classes) {}

  void add(Index actual, Index predicted) { ++counts_[actual * classes_ + predicted]; }

  [[nodiscard]] Index classes() const { return classes_; }
  [[nodiscard]] Index count(Index actual, Index predicted) const {
    return counts_[actual * classes_ + predicted];
  }
  [[nodiscard]] Index total() const;
  [[nodiscard]] double accuracy() const;
  // Wilson's 95% interval for it.
  [[nodiscard]] std::pair<double, double> accuracy_interval() const;
  // The accuracy of always answering with the commonest label.
  [[nodiscard]] double majority_rate() const;
  [[nodiscard]] Index times_predicted(Index k) const;
  [[nodiscard]] ClassMetrics of_class(Index k) const;
  // The mean F1 of the classes that occur among the labels or the predictions.
  [[nodiscard]] double macro_f1() const;

 private:
  Index classes_;
  std::vector<Index> counts_;
};

struct RocCurve {
  // The shares of the other examples and of the class's own that pass each threshold, from (0, 0).
  std::vector<std::pair<double, double>> points;
  double area = 0;
};

// The examples whose confidence, the probability of their likeliest class, is in one tenth.
struct ConfidenceBin {
  Index examples = 0;
  double confidence = 0;  // their mean
  double accuracy = 0;
};

// Examples' predicted probabilities beside their labels.
class Outcomes {
 public:
  explicit Outcomes(Index classes) : confusion_(classes) {}

  void add(std::span<const float> probabilities, std::int32_t label);

  [[nodiscard]] const ConfusionMatrix& confusion() const { return confusion_; }
  // A probability counts as at least 1e-15.
  [[nodiscard]] double log_loss() const;
  // None unless some examples are of the class and some are not.
  [[nodiscard]] std::optional<RocCurve> roc(Index k) const;
  // The mean area of the classes that have a curve.
  [[nodiscard]] std::optional<double> auc() const;
  // Those that are not empty.
  [[nodiscard]] std::vector<ConfidenceBin> confidence_bins() const;
  // The mean gap between confidence and accuracy in an example's bin.
  [[nodiscard]] double calibration_error() const;

 private:
  [[nodiscard]] std::span<const float> of_example(std::size_t example) const;

  ConfusionMatrix confusion_;
  std::vector<float> probabilities_;
  std::vector<std::int32_t> labels_;
};

}  // namespace gatework
