#include "gatework/core/metrics.hpp"

#include <numeric>

namespace gatework {
namespace {

double ratio(double part, Index whole) { return whole == 0 ? 0 : part / whole; }

}  // namespace

Index ConfusionMatrix::total() const { return std::reduce(counts_.begin(), counts_.end()); }

Index ConfusionMatrix::times_predicted(Index k) const {
  Index times = 0;
  for (Index actual = 0; actual < classes_; ++actual) times += count(actual, k);
  return times;
}

double ConfusionMatrix::accuracy() const {
  Index right = 0;
  for (Index k = 0; k < classes_; ++k) right += count(k, k);
  return ratio(right, total());
}

ClassMetrics ConfusionMatrix::of_class(Index k) const {
  const auto row = counts_.begin() + k * classes_;
  const Index support = std::reduce(row, row + classes_);
  const Index predicted = times_predicted(k);
  return {.precision = ratio(count(k, k), predicted),
          .recall = ratio(count(k, k), support),
          .f1 = ratio(2 * count(k, k), predicted + support),
          .support = support};
}

double ConfusionMatrix::macro_f1() const {
  double sum = 0;
  Index occurring = 0;
  for (Index k = 0; k < classes_; ++k) {
    const ClassMetrics metrics = of_class(k);
    sum += metrics.f1;
    if (metrics.support + times_predicted(k) > 0) ++occurring;
  }
  return ratio(sum, occurring);
}

}  // namespace gatework
