#include "gatework/core/votes.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>
#include <fmt/core.h>

#include "gatework/core/examples.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/maths/cross_entropy.hpp"

namespace gatework {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

bool are_possible(std::span<const float> weights) {
  return std::ranges::all_of(weights, [](float any) { return any > 0 && std::isfinite(any); });
}

// Calls use(example, its logits).
template <class Weights, class Use>
void for_each_sum(const Votes& votes, const Weights& weights, Use use) {
  if (std::ssize(weights) != votes.voters) throw Error("each voter needs one weight");
  std::vector<float> sum(votes.columns);
  const float* logit = votes.logits.data();
  for (Index example = 0; example < votes.examples(); ++example) {
    std::ranges::fill(sum, 0.0F);
    for (Index voter = 0; voter < votes.voters; ++voter) {
      for (float& total : sum) total += static_cast<float>(weights[voter]) * *logit++;
    }
    use(example, sum);
  }
}

// Calls use(example, its softmax).
template <class Weights, class Use>
void for_each_example(const Votes& votes, const Weights& weights, Use use) {
  for_each_sum(votes, weights, [&](Index example, const std::vector<float>& sum) {
    use(example, maths::Softmax(sum.data(), votes.columns));
  });
}

void check_truth(const Votes& votes, Truth truth) {
  check_labels(truth.labels, votes.examples(), classes_of(votes.columns),
               std::ssize(truth.class_weights));
}

double weight_of(Truth truth, Index example) {
  return truth.class_weights.empty() ? 1 : truth.class_weights[truth.labels[example]];
}

// The total loss plus the prior's penalty, with its first and second derivatives. It is convex.
struct Objective {
  double value;
  VectorXd slope;
  MatrixXd curvature;
};

Objective objective_at(const VectorXd& w, const VectorXd& usual, const Votes& votes, Truth truth) {
  // A gamma prior: strength * (w / usual - log w) for each weight, which is least at the usual one.
  constexpr double strength = 3;
  const Index voters = w.size();
  Objective at = {strength * (w.array() / usual.array() - w.array().log()).sum(),
                  strength * (usual.array().inverse() - w.array().inverse()),
                  (strength * w.array().square().inverse()).matrix().asDiagonal()};
  VectorXd mean(voters);
  VectorXd z(voters);
  for_each_example(votes, w, [&](Index example, const maths::Softmax& softmax) {
    const double weight = weight_of(truth, example);
    const Index label = truth.labels[example];
    at.value += weight * softmax.loss(label);
    // The curvature is the covariance of the voters' logits under the predicted probabilities.
    mean.setZero();
    for (Index column = 0; column < votes.columns; ++column) {
      for (Index voter = 0; voter < voters; ++voter) {
        z[voter] = votes.logits[(example * voters + voter) * votes.columns + column];
      }
      const double p = softmax.probability(column + softmax.classes() - votes.columns);
      at.slope += weight * softmax.slope(column, label) * z;
      at.curvature.noalias() += (weight * p * z).lazyProduct(z.transpose());
      mean += p * z;
    }
    at.curvature.noalias() -= (weight * mean).lazyProduct(mean.transpose());
  });
  return at;
}

}  // namespace

void check_labels(std::span<const std::int32_t> labels, Index examples, Index classes,
                  Index class_weights, bool allows_no_label) {
  if (std::ssize(labels) != examples) {
    throw Error(fmt::format("cross-entropy needs a label for each of {} rows of logits, and has {}",
                            examples, labels.size()));
  }
  if (class_weights != 0 && class_weights != classes) {
    throw Error(fmt::format("there are {} class weights for {} classes", class_weights, classes));
  }
  for (const std::int32_t label : labels) {
    if ((label >= 0 && label < classes) || (allows_no_label && label == no_label)) continue;
    throw Error(
        fmt::format("the label {} is outside the network's classes, 0 to {}", label, classes - 1));
  }
}

Calibration::Calibration(std::vector<float> weights) : weights_(std::move(weights)) {
  if (!are_possible(weights_)) throw Error("vote weights must be finite, and above 0");
}

Calibration Calibration::read(const SafetensorsFile& file, const std::string& name, Index voters) {
  std::vector<float> weights = file.copy(name, {voters});
  if (!are_possible(weights)) file.fail(fmt::format("its {} are impossible", name));
  return Calibration(std::move(weights));
}

Votes Calibration::combine(const Votes& votes) const {
  Votes one = {1, votes.columns};
  for_each_sum(votes, weights_, [&](Index /*example*/, const std::vector<float>& sum) {
    one.logits.append_range(sum);
  });
  return one;
}

std::vector<float> Calibration::probabilities(const Votes& votes) const {
  std::vector<float> all;
  all.reserve(votes.examples() * classes_of(votes.columns));
  for_each_example(votes, weights_, [&](Index /*example*/, const maths::Softmax& softmax) {
    for (Index k = 0; k < softmax.classes(); ++k) all.push_back(softmax.probability(k));
  });
  return all;
}

Score Calibration::score(const Votes& votes, Truth truth) const {
  check_truth(votes, truth);
  double loss = 0;
  double right = 0;
  for_each_example(votes, weights_, [&](Index example, const maths::Softmax& softmax) {
    loss += weight_of(truth, example) * softmax.loss(truth.labels[example]);
    right += softmax.likeliest() == truth.labels[example] ? 1 : 0;
  });
  const double count = std::max<Index>(votes.examples(), 1);
  return {votes.examples(), loss / count, right / count};
}

// A lone logit is the second class's, and the first class's is 0.
std::vector<float> Calibration::matrix(Index columns) const {
  const Index classes = classes_of(columns);
  std::vector<float> matrix(voters() * columns * classes);
  for (Index row = 0; row < voters() * columns; ++row) {
    const Index own_class = classes - columns + row % columns;
    matrix[row * classes + own_class] = weights_[row / columns];
  }
  return matrix;
}

// Newton's method, halving any step that does not help.
Calibration Calibration::fitted(const Votes& votes, Truth truth) const {
  check_truth(votes, truth);
  const VectorXd start = Eigen::VectorXf::Map(weights_.data(), voters()).cast<double>();
  VectorXd w = start;
  Objective here = objective_at(w, start, votes, truth);
  VectorXd step = here.curvature.llt().solve(-here.slope);
  for (int trial = 0; trial < 200 && (step.array() / w.array()).matrix().norm() > 1e-4; ++trial) {
    if (((w + step).array() > 0).all()) {
      Objective there = objective_at(w + step, start, votes, truth);
      if (there.value < here.value) {
        w += step;
        here = std::move(there);
        step = here.curvature.llt().solve(-here.slope);
        continue;
      }
    }
    step /= 2;
  }
  return Calibration({w.begin(), w.end()});
}

}  // namespace gatework
