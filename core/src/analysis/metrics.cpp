#include "gatework/core/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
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

std::pair<double, double> ConfusionMatrix::accuracy_interval() const {
  if (total() == 0) return {0, 1};
  constexpr double z = 1.959964;
  const double p = accuracy();
  const double pull = z * z / total();
  const double reach = std::sqrt(pull * p * (1 - p) + pull * pull / 4);
  return {std::max(0.0, (p + pull / 2 - reach) / (1 + pull)),
          std::min(1.0, (p + pull / 2 + reach) / (1 + pull))};
}

double ConfusionMatrix::majority_rate() const {
  Index most = 0;
  for (Index k = 0; k < classes_; ++k) most = std::max(most, of_class(k).support);
  return ratio(most, total());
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

void Outcomes::add(std::span<const float> probabilities, std::int32_t label) {
  confusion_.add(label, std::ranges::max_element(probabilities) - probabilities.begin());
  probabilities_.append_range(probabilities);
  labels_.push_back(label);
}

std::span<const float> Outcomes::of_example(std::size_t example) const {
  return std::span(probabilities_).subspan(example * confusion_.classes(), confusion_.classes());
}

double Outcomes::log_loss() const {
  double sum = 0;
  for (std::size_t at = 0; at < labels_.size(); ++at) {
    sum -= std::log(std::max<double>(of_example(at)[labels_[at]], 1e-15));
  }
  return ratio(sum, std::ssize(labels_));
}

std::optional<RocCurve> Outcomes::roc(Index k) const {
  const Index positives = confusion_.of_class(k).support;
  const Index negatives = std::ssize(labels_) - positives;
  if (positives == 0 || negatives == 0) return std::nullopt;
  std::vector<std::pair<double, bool>> ranking;
  for (std::size_t at = 0; at < labels_.size(); ++at) {
    // Odds tell apart probabilities that a float rounds to 1.
    const std::span<const float> p = of_example(at);
    ranking.emplace_back(p.size() == 2 ? p[k] / (p[1 - k] + 1e-300) : p[k], labels_[at] == k);
  }
  std::ranges::sort(ranking, std::greater());
  RocCurve curve = {.points = {{0, 0}}};
  Index found = 0;
  for (Index at = 0; at < std::ssize(ranking); ++at) {
    found += ranking[at].second ? 1 : 0;
    if (at + 1 < std::ssize(ranking) && ranking[at + 1].first == ranking[at].first) continue;
    const std::pair point = {ratio(at + 1 - found, negatives), ratio(found, positives)};
    const std::pair last = curve.points.back();
    curve.area += (point.first - last.first) * (point.second + last.second) / 2;
    curve.points.push_back(point);
  }
  return curve;
}

std::optional<double> Outcomes::auc() const {
  double sum = 0;
  Index curves = 0;
  for (Index k = confusion_.classes() == 2 ? 1 : 0; k < confusion_.classes(); ++k) {
    const std::optional<RocCurve> curve = roc(k);
    if (!curve) continue;
    sum += curve->area;
    ++curves;
  }
  return curves == 0 ? std::nullopt : std::optional(sum / curves);
}

std::vector<ConfidenceBin> Outcomes::confidence_bins() const {
  std::vector<ConfidenceBin> bins(10);
  for (std::size_t at = 0; at < labels_.size(); ++at) {
    const std::span<const float> probabilities = of_example(at);
    const auto likeliest = std::ranges::max_element(probabilities);
    ConfidenceBin& bin = bins[std::min(static_cast<int>(*likeliest * 10), 9)];
    ++bin.examples;
    bin.confidence += *likeliest;
    bin.accuracy += likeliest - probabilities.begin() == labels_[at] ? 1 : 0;
  }
  std::erase_if(bins, [](const ConfidenceBin& bin) { return bin.examples == 0; });
  for (ConfidenceBin& bin : bins) {
    bin.confidence /= bin.examples;
    bin.accuracy /= bin.examples;
  }
  return bins;
}

double Outcomes::calibration_error() const {
  double sum = 0;
  for (const ConfidenceBin& bin : confidence_bins()) {
    sum += bin.examples * std::abs(bin.confidence - bin.accuracy);
  }
  return ratio(sum, std::ssize(labels_));
}

}  // namespace gatework
