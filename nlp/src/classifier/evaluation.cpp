#include "gatework/nlp/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "gatework/nlp/printable.hpp"

namespace gatework {
namespace {

// Whether the model ranks the two classes backward, clearly and by more than chance would.
bool looks_reversed(const Outcomes& outcomes) {
  const ConfusionMatrix& confusion = outcomes.confusion();
  if (confusion.classes() != 2 || confusion.accuracy() >= 0.5) return false;
  const std::optional<double> area = outcomes.auc();
  if (!area) return confusion.accuracy_interval().second < 0.15;
  const double first = confusion.of_class(0).support;
  const double second = confusion.of_class(1).support;
  const double chance_deviation = std::sqrt((first + second + 1) / (12 * first * second));
  return *area < 0.35 && 0.5 - *area > 2.5 * chance_deviation;
}

}  // namespace

Evaluation::Evaluation(std::vector<std::string> classes)
    : classes_(std::move(classes)), outcomes_(std::ssize(classes_)) {}

void Evaluation::add(const Prediction& prediction, std::int32_t label, const Passage* passage) {
  constexpr Index most_kept = 20;
  outcomes_.add(prediction.probabilities, label);
  uninformed_ += prediction.uninformed ? 1 : 0;
  if (prediction.label == label || passage == nullptr) return;
  const float confidence = prediction.probabilities[prediction.label];
  const auto place =
      std::ranges::upper_bound(mistakes_, confidence, std::greater(), &Mistake::confidence);
  if (place - mistakes_.begin() == most_kept) return;
  mistakes_.insert(place, {*passage, label, prediction.label, confidence});
  if (std::ssize(mistakes_) > most_kept) mistakes_.pop_back();
}

std::vector<std::string> Evaluation::warnings() const {
  std::vector<std::string> found;
  if (uninformed_ > 0) {
    found.push_back(fmt::format(
        "in {} of the rows the model knows no word, and answers with its commonest class",
        uninformed_));
  }
  if (looks_reversed(outcomes_)) {
    found.push_back(fmt::format(
        "the labels look reversed: with {} and {} swapped, accuracy would be {:.1f}%; check what "
        "they mean in this file, and rename them with --label-map",
        excerpt(classes_[0]), excerpt(classes_[1]), 100 * (1 - confusion().accuracy())));
    return found;
  }
  const double rows = confusion().total();
  for (Index k = 0; k < confusion().classes() && rows >= 20; ++k) {
    // The other classes are answered less than half as often as they occur.
    const double predicted = confusion().times_predicted(k);
    const double actual = confusion().of_class(k).support;
    if (rows - actual < 10 || 2 * (rows - predicted) >= rows - actual) continue;
    found.push_back(
        fmt::format("the predictions are lopsided: {:.0f}% are {}, against {:.0f}% of the labels; "
                    "the model has "
                    "learnt little, or these texts differ from those it was trained on",
                    100 * predicted / rows, excerpt(classes_[k]), 100 * actual / rows));
  }
  return found;
}

}  // namespace gatework
