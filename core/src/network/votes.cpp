#include "gatework/core/votes.hpp"

#include <Eigen/Cholesky>

#include "gatework/kernels/maths/cross_entropy.hpp"

namespace gatework {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// Calls use(example, its logits).
template <class Weights, class Use>
void for_each_sum(const Votes& votes, const Weights& weights, Use use) {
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
  const Index voters = votes.voters;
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

Votes Votes::combined(std::span<const float> weights) const {
  Votes one = {1, columns};
  for_each_sum(*this, weights, [&](Index /*example*/, const std::vector<float>& sum) {
    one.logits.insert(one.logits.end(), sum.begin(), sum.end());
  });
  return one;
}

std::vector<float> Votes::probabilities(std::span<const float> weights) const {
  std::vector<float> all;
  all.reserve(examples() * classes_of(columns));
  for_each_example(*this, weights, [&](Index /*example*/, const maths::Softmax& softmax) {
    for (Index k = 0; k < softmax.classes(); ++k) all.push_back(softmax.probability(k));
  });
  return all;
}

Score Votes::score(std::span<const float> weights, Truth truth) const {
  check_labels(truth.labels, examples(), classes_of(columns), std::ssize(truth.class_weights));
  double loss = 0;
  double right = 0;
  for_each_example(*this, weights, [&](Index example, const maths::Softmax& softmax) {
    loss += weight_of(truth, example) * softmax.loss(truth.labels[example]);
    right += softmax.likeliest() == truth.labels[example] ? 1 : 0;
  });
  const double count = std::max<Index>(examples(), 1);
  return {examples(), loss / count, right / count};
}

// Newton's method, halving any step that does not help.
std::vector<float> Votes::fit_weights(Truth truth, std::span<const float> usual) const {
  check_labels(truth.labels, examples(), classes_of(columns), std::ssize(truth.class_weights));
  const VectorXd start = Eigen::VectorXf::Map(usual.data(), voters).cast<double>();
  VectorXd w = start;
  Objective here = objective_at(w, start, *this, truth);
  VectorXd step = here.curvature.llt().solve(-here.slope);
  for (int trial = 0; trial < 200 && (step.array() / w.array()).matrix().norm() > 1e-4; ++trial) {
    if (((w + step).array() > 0).all()) {
      Objective there = objective_at(w + step, start, *this, truth);
      if (there.value < here.value) {
        w += step;
        here = std::move(there);
        step = here.curvature.llt().solve(-here.slope);
        continue;
      }
    }
    step /= 2;
  }
  return {w.begin(), w.end()};
}

}  // namespace gatework
