// How well predictions match labels.
#pragma once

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
  [[nodiscard]] ClassMetrics of_class(Index k) const;
  // The mean F1 of the classes that occur among the labels or the predictions.
  [[nodiscard]] double macro_f1() const;

 private:
  [[nodiscard]] Index times_predicted(Index k) const;

  Index classes_;
  std::vector<Index> counts_;
};

}  // namespace gatework
