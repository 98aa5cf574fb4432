#include "gatework/core/metrics.hpp"

#include <array>

#include <doctest/doctest.h>

#include "gatework/core/votes.hpp"
#include "support/numbers.hpp"

namespace gatework::test {
namespace {

TEST_CASE("precision, recall and F1 match a case worked by hand") {
  ConfusionMatrix confusion(4);  // class 2 is never predicted, and class 3 never occurs
  for (const auto& [actual, predicted] : {std::pair{0, 0}, {0, 0}, {0, 1}, {1, 1}, {2, 1}}) {
    confusion.add(actual, predicted);
  }
  const ClassMetrics one = confusion.of_class(1);
  const std::array found = {confusion.accuracy(), one.precision,
                            one.recall,           one.f1,
                            confusion.macro_f1(), confusion.of_class(2).precision};
  CHECK_LT(largest_error(found, std::array{0.6, 1 / 3.0, 1.0, 0.5, 1.3 / 3, 0.0}), 1e-12);
}

TEST_CASE("AUC, log loss and calibration error match a case worked by hand, with a tie") {
  Outcomes outcomes(2);
  for (const auto& [p, label] :
       {std::pair{0.125F, 0}, {0.25F, 1}, {0.25F, 0}, {0.75F, 1}, {0.875F, 1}}) {
    outcomes.add(std::array{1 - p, p}, label);
  }
  // Of six pairs, five are in order and one is tied. Two rows are 87.5% sure and right, and of the
  // three that are 75% sure, two are right.
  const std::array found = {outcomes.auc().value_or(NAN), outcomes.log_loss(),
                            outcomes.calibration_error(), outcomes.confusion().majority_rate()};
  const double loss = -std::log(0.875 * 0.25 * 0.75 * 0.75 * 0.875) / 5;
  CHECK_LT(largest_error(found, std::array{5.5 / 6, loss, (0.25 + 0.25) / 5, 0.6}), 1e-7);
}

TEST_CASE("AUC is the mean over the classes that occur, and needs two of them") {
  Outcomes outcomes(4);
  outcomes.add(std::array{0.6F, 0.1F, 0.3F, 0.0F}, 0);
  CHECK_FALSE(outcomes.auc().has_value());
  outcomes.add(std::array{0.2F, 0.3F, 0.5F, 0.0F}, 1);
  outcomes.add(std::array{0.2F, 0.4F, 0.4F, 0.0F}, 2);
  CHECK_LT(std::abs(outcomes.auc().value_or(NAN) - (1 + 0.5 + 0.5) / 3), 1e-12);
}

TEST_CASE("the interval for accuracy is Wilson's") {
  const auto interval = [](int right, int wrong) {
    ConfusionMatrix confusion(2);
    for (int row = 0; row < right + wrong; ++row) confusion.add(0, row < right ? 0 : 1);
    return std::array{confusion.accuracy_interval().first, confusion.accuracy_interval().second};
  };
  // From scipy.stats.binomtest(...).proportion_ci(method="wilson").
  CHECK_LT(largest_error(interval(81, 182), std::array{0.2553, 0.3662}), 1e-4);
  CHECK_LT(largest_error(interval(20, 0), std::array{0.8389, 1.0}), 1e-4);
}

TEST_CASE("calibration recovers the weights that labels were drawn with") {
  for (const Index columns : {1, 3}) {
    Random random(1);
    const Votes votes = {2, columns, draw(random, 20'000 * 2 * columns, 3)};
    const std::vector<float> drawn_with = {0.3F, 1.4F};
    std::vector<std::int32_t> labels;
    for (Index example = 0; example < votes.examples(); ++example) {
      // The largest of the logits, each with Gumbel's noise added, is a draw from their softmax.
      std::vector<double> noisy(classes_of(columns));
      for (double& value : noisy) value = -std::log(-std::log(random.uniform(1e-7F, 1)));
      for (Index at = 0; at < 2 * columns; ++at) {
        noisy[noisy.size() - columns + at % columns] +=
            drawn_with[at / columns] * votes.logits[example * 2 * columns + at];
      }
      labels.push_back(std::ranges::max_element(noisy) - noisy.begin());
    }
    CHECK_LT(largest_error(Calibration::even(2).fitted(votes, {labels}).weights(), drawn_with),
             0.05);
  }
}

TEST_CASE("calibration stays finite when no example is wrong, and positive when all are") {
  const Votes votes = {1, 1, {-1, 1, -1, 1, -1, 1, -1, 1}};
  const float all_right =
      Calibration().fitted(votes, {std::array{0, 1, 0, 1, 0, 1, 0, 1}}).weights().front();
  CHECK((all_right > 1 && all_right < 4));
  const float all_wrong =
      Calibration().fitted(votes, {std::array{1, 0, 1, 0, 1, 0, 1, 0}}).weights().front();
  CHECK((all_wrong > 0 && all_wrong < 0.6));
}

}  // namespace
}  // namespace gatework::test
