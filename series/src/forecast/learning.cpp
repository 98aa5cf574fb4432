// Training a Forecaster: its layers, its ridge regression, their shares, and its intervals.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "forecast/ridge.hpp"
#include "gatework/series/forecaster.hpp"

namespace gatework {
namespace {

// Enough for a share or a quantile, in time and memory that do not grow with the rows.
constexpr Index most_calibration_windows = 4096;

// The 10% and 90% points of a step's errors. If it has few, its neighbours lend theirs. The ranks
// are rounded outward, as in conformal prediction, so that a small sample widens the interval.
std::pair<float, float> error_quantiles(std::span<const std::vector<float>> by_step, Index step) {
  constexpr Index enough = 50;
  std::vector<float> errors = by_step[step];
  for (Index reach = 1; std::ssize(errors) < enough && reach < std::ssize(by_step); ++reach) {
    if (step >= reach) errors.append_range(by_step[step - reach]);
    if (step + reach < std::ssize(by_step)) errors.append_range(by_step[step + reach]);
  }
  if (errors.empty()) return {};
  const auto at_rank = [&errors](Index rank) {
    std::ranges::nth_element(errors, errors.begin() + rank);
    return errors[rank];
  };
  const Index outside = std::max<Index>((std::ssize(errors) + 1) / 10 - 1, 0);
  return {std::min(at_rank(outside), 0.0F),
          std::max(at_rank(std::ssize(errors) - 1 - outside), 0.0F)};
}

}  // namespace

std::vector<EpochReport> Forecaster::learn(const ForecastData& data,
                                           const TrainingOptions& options) {
  const ForecastRules& rules = recipe_.rules;
  const std::vector<Window> training = windows_to_learn_from(data.set, rules, Part::train, false);
  const std::vector<Window> validation = windows_to_learn_from(data.set, rules, Part::valid, false);
  std::vector<Window> repeated = training;
  while (!training.empty() && std::ssize(repeated) < rules.epoch_windows)
    repeated.append_range(training);
  AbsoluteErrorLoss loss(network_->backend());
  std::vector<EpochReport> history =
      gatework::train(*network_, loss, PatchExamples(data.set, rules, repeated).view(),
                      PatchExamples(data.set, rules, validation).view(), recipe_.training,
                      options.observer, options.checkpointing, options.ranks);
  if (ridge_) {
    fit_ridge(*ridge_, data, validation);
    fit_share(data.set, validation);
  }
  const auto by_column = [&rules](std::span<const Window> windows) {
    std::vector<std::vector<Window>> lists(rules.target.size());
    for (const Window& window : windows) lists[window.column].push_back(window);
    return lists;
  };
  std::vector<std::vector<Window>> lists = by_column(validation);
  const bool has_all = std::ranges::none_of(lists, std::ranges::empty);
  if (!has_all) lists = by_column(training);
  for (const auto [column, windows] : std::views::enumerate(lists))
    fit_intervals(data.set, windows, column);
  if (!has_all && options.observer.on_warning) {
    options.observer.on_warning(
        "with no validation values, the intervals come from the training errors, and will be too "
        "narrow");
  }
  return history;
}

// The share with the least squared error, drawn toward a half as far as the validation rows are too
// few to show otherwise. Windows overlap, so only one in each horizon counts as evidence.
void Forecaster::fit_share(const SeriesSet& set, std::span<const Window> windows) {
  constexpr double prior_deviation = 0.15;
  const Index horizon = recipe_.rules.horizon;
  // Sums over e, the layers' error, and d, what the ridge would add.
  double ee = 0;
  double ed = 0;
  double dd = 0;
  for_each_opinion(set, thinned(windows, most_calibration_windows),
                   [&](const Window& window, const Opinions& opinions) {
                     const double scale = set.series[window.series].tracks[window.column].scale;
                     for_each_outcome(set, horizon, window, [&](Index ahead, double value) {
                       const double e = (value - opinions.layers[ahead]) / scale;
                       const double d = (opinions.ridge[ahead] - opinions.layers[ahead]) / scale;
                       ee += e * e;
                       ed += e * d;
                       dd += d * d;
                     });
                   });
  ridge_share_ = 0.5;
  if (dd == 0) return;
  const double evidence = 1.0 * std::ssize(windows) / horizon;
  const double prior = std::max(ee - ed * ed / dd, 0.0) / (prior_deviation * prior_deviation);
  ridge_share_ = static_cast<float>(
      std::clamp((evidence * ed + 0.5 * prior) / (evidence * dd + prior), 0.0, 1.0));
}

void Forecaster::fit_intervals(const SeriesSet& set, std::span<const Window> windows,
                               Index column) {
  const ForecastRules& rules = recipe_.rules;
  std::vector<std::vector<float>> errors(rules.horizon);
  const Index most = std::max<Index>(most_calibration_windows / std::ssize(rules.target), 1024);
  for_each_forecast(set, thinned(windows, most),
                    [&](const Window& window, std::span<const Estimate> estimates) {
                      const double deviation = spread_of(set, rules, window).deviation;
                      for_each_outcome(set, rules.horizon, window, [&](Index ahead, double value) {
                        errors[ahead].push_back((value - estimates[ahead].value) / deviation);
                      });
                    });
  for (Index ahead = 0; ahead < rules.horizon; ++ahead) {
    const Index at = column * rules.horizon + ahead;
    std::tie(low_[at], high_[at]) = error_quantiles(errors, ahead);
  }
}

}  // namespace gatework
