#include "gatework/io/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include <fmt/core.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"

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

Evaluation::Evaluation(std::vector<std::string> classes, std::vector<std::int64_t> training_rows)
    : classes_(std::move(classes)),
      training_rows_(std::move(training_rows)),
      outcomes_(std::ssize(classes_)) {}

void Evaluation::add(const Prediction& prediction, std::int32_t label, const Passage* passage) {
  constexpr Index most_mistakes = 20;
  outcomes_.add(prediction.probabilities, label);
  uninformed_ += prediction.uninformed ? 1 : 0;
  if (prediction.label == label || passage == nullptr) return;
  const float confidence = prediction.probabilities[prediction.label];
  const auto place =
      std::ranges::upper_bound(mistakes_, confidence, std::greater(), &Mistake::confidence);
  if (place - mistakes_.begin() == most_mistakes) return;
  mistakes_.insert(place, {*passage, label, prediction.label, confidence});
  if (std::ssize(mistakes_) > most_mistakes) mistakes_.pop_back();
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
        "they mean in this file{}",
        excerpt(classes_[0]), excerpt(classes_[1]), 100 * (1 - confusion().accuracy()),
        advice(", and rename them with {}", {setting::label_map.name()})));
  } else {
    for (Index k = 0; k < confusion().classes(); ++k) {
      if (const auto warning = lopsided_warning(k)) found.push_back(*warning);
    }
  }
  found.append_range(gaps().warnings("scored row"));
  return found;
}

// For when the other classes are answered less than half as often as they occur.
std::optional<std::string> Evaluation::lopsided_warning(Index k) const {
  const double rows = confusion().total();
  const double predicted = confusion().times_predicted(k);
  const double actual = confusion().of_class(k).support;
  if (rows < 20 || rows - actual < 10 || 2 * (rows - predicted) >= rows - actual) {
    return std::nullopt;
  }
  const std::string fact =
      fmt::format("the predictions are lopsided: {:.0f}% are {}, against {:.0f}% of the labels",
                  100 * predicted / rows, excerpt(classes_[k]), 100 * actual / rows);
  const double all_training = std::reduce(training_rows_.begin(), training_rows_.end(), 0.0);
  const double share = training_rows_.empty() ? 0 : training_rows_[k] / all_training;
  // It had twice as many rows as the others had on average.
  const bool dominates = share * (classes_.size() - 1) >= 2 * (1 - share);
  const std::string imbalance = fmt::format(
      "that class had {:.0f}% of the training rows; add rows of the others, or train a network "
      "with training.class_weights = balanced",
      100 * share);
  const std::optional<double> area = outcomes_.auc();
  if (area && *area >= 0.8) {
    return fmt::format("{}; the model ranks the rows well, with an AUC of {:.2f}, but {}", fact,
                       *area,
                       dominates ? imbalance : "draws the line in the wrong place for these texts");
  }
  return fmt::format(
      "{}; the model has learnt little, or these texts differ from those it was trained on{}", fact,
      dominates ? "; also, " + imbalance : "");
}

ClassGaps Evaluation::gaps() const {
  ClassGaps gaps;
  if (confusion().total() == 0) return gaps;
  for (Index k = 0; k < confusion().classes(); ++k) {
    if (confusion().of_class(k).support == 0) {
      gaps.without_rows.push_back(classes_[k]);
    } else if (confusion().times_predicted(k) == 0) {
      gaps.never_predicted.push_back(classes_[k]);
    }
  }
  return gaps;
}

std::vector<std::string> ClassGaps::warnings(std::string_view row) const {
  std::vector<std::string> found;
  if (!without_rows.empty()) {
    found.push_back(
        fmt::format("no {} has the label {}, so the scores do not show whether the model finds {}",
                    row, excerpts(without_rows), without_rows.size() > 1 ? "them" : "it"));
  }
  if (!never_predicted.empty()) {
    found.push_back(
        fmt::format("the model never predicts {} on the {}s, though some of them have {}",
                    excerpts(never_predicted), row,
                    never_predicted.size() > 1 ? "those labels" : "that label"));
  }
  return found;
}

}  // namespace gatework
