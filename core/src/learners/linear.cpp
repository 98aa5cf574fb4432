// The linear learners are one loop. With y = +1 or -1, it takes the rows in turn and does
//
//   w += step * y * x
//
// They differ only in how the step follows from the margin y (w . x) and from |x|^2. For logistic
// regression, ridge regression and the SVM, that is coordinate ascent on the dual problem, in which
// a row's variable is the sum of its steps so far.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "gatework/core/random.hpp"
#include "learners/families.hpp"

namespace gatework {
namespace {

// Calls use(feature, its value).
template <class Use>
void for_each_value(const Examples& examples, const Task& task, Index row, Use use) {
  if (task.input.bag) {
    for (Index at = examples.offsets[row]; at < examples.offsets[row + 1]; ++at) {
      use(examples.tokens[at], examples.weights[at]);
    }
  } else {
    const float* values = rows_of(examples, task).row(row);
    for (Index feature = 0; feature < task.width(); ++feature) use(feature, values[feature]);
  }
}

struct Step {
  double size;
  double fault;  // the row's loss, or how far it is from optimal
};

// The new variable is c * sigmoid(u), where u + margin + norm * (c * sigmoid(u) - sum) = 0.
// Newton's method finds u, within bounds that close in.
Step logistic_step(double margin, double norm, double sum, double c) {
  const auto variable = [c](double u) { return c / (1 + std::exp(-u)); };
  double low = -margin - norm * (c - sum);
  double high = -margin + norm * sum;
  double u = -margin;
  double next = variable(u);
  const double fault = std::abs(next - sum) / c;
  for (int trial = 0; trial < 50; ++trial) {
    const double excess = u + margin + norm * (next - sum);
    if (std::abs(excess) < 1e-4) break;
    (excess > 0 ? high : low) = u;
    u -= excess / (1 + norm * next * (1 - next / c));
    if (u <= low || u >= high) u = std::midpoint(low, high);
    next = variable(u);
  }
  return {next - sum, fault};
}

Step step_for(const LearnerSettings& settings, double margin, double norm, double sum) {
  const double c = settings.c;
  const double hinge = std::max(0.0, 1 - margin);
  if (settings.kind == LearnerKind::passive_aggressive_1) {
    return {norm == 0 ? 0 : std::min(c, hinge / norm), hinge};
  }
  if (settings.kind == LearnerKind::passive_aggressive_2) return {hinge / (norm + 0.5 / c), hinge};
  // The intercept is the weight of a feature that is always 1.
  if (settings.kind == LearnerKind::logistic) return logistic_step(margin, norm + 1, sum, c);
  const double softness = (settings.kind == LearnerKind::svm ? 0.5 : 1) / c;
  double size = (1 - margin - softness * sum) / (norm + 1 + softness);
  if (settings.kind == LearnerKind::svm) size = std::max(size, -sum);
  return {size, std::abs(size) * (norm + 1 + softness)};
}

// One class against the rest. The intercept is last.
std::vector<double> separate(const Fit& job, Index label, std::span<const double> norms) {
  const LearnerSettings& settings = job.settings;
  const Examples& examples = job.examples;
  const bool is_online = settings.kind <= LearnerKind::passive_aggressive_2;
  // On sparse rows it would otherwise move far more often than any weight.
  const double intercept_pace = is_online && job.task.input.bag ? 0.01 : 1;
  std::vector<double> w(job.task.width() + 1);
  std::vector<double> sums(examples.size());
  std::vector<std::int32_t> order = numbers_below(examples.size());
  double least_loss = INFINITY;
  for (int epoch = 0, idle_epochs = 0; epoch < settings.epochs && idle_epochs < 5; ++epoch) {
    if (settings.shuffle) Random(settings.seed, Random::Use::batches, epoch).shuffle(order);
    double loss = 0;
    double worst = 0;
    for (const std::int32_t row : order) {
      const double y = examples.labels[row] == label ? 1 : -1;
      double score = w.back();
      for_each_value(examples, job.task, row, [&](Index at, float x) { score += w[at] * x; });
      const Step step = step_for(settings, y * score, norms[row], sums[row]);
      loss += step.fault / examples.size();
      worst = std::max(worst, step.fault);
      if (step.size == 0) continue;
      sums[row] += step.size;
      const double signed_step = step.size * y;
      for_each_value(examples, job.task, row, [&](Index at, float x) { w[at] += signed_step * x; });
      w.back() += signed_step * intercept_pace;
    }
    if (!is_online && worst <= settings.tolerance) break;
    idle_epochs = is_online && loss > least_loss - settings.tolerance ? idle_epochs + 1 : 0;
    least_loss = std::min(least_loss, loss);
  }
  return w;
}

class Linear final : public Learner {
 public:
  Linear(const Task& task, std::vector<float> weights)
      : task_(task), logits_(logits_for(task.classes)), weights_(std::move(weights)) {}

  [[nodiscard]] Votes score(const Examples& examples, int threads) const override {
    Votes votes = {1, logits_, std::vector<float>(examples.size() * logits_)};
    const ConstMatrix w = linear_weights();
    for_each_block(examples.size(), 256, threads, [&](Range rows) {
      for (Index row = rows.begin; row < rows.end; ++row) {
        for (Index k = 0; k < logits_; ++k) {
          double sum = w.row(task_.width())[k];
          for_each_value(examples, task_, row, [&](Index at, float x) { sum += w.row(at)[k] * x; });
          votes.logits[row * logits_ + k] = static_cast<float>(sum);
        }
      }
    });
    return votes;
  }

  [[nodiscard]] ConstMatrix linear_weights() const override {
    return {weights_.data(), task_.width() + 1, logits_, logits_};
  }
  [[nodiscard]] Index size() const override { return std::ssize(weights_); }
  void write(SafetensorsWriter& writer) const override {
    writer.add_array("linear.weights", {task_.width() + 1, logits_}, weights_);
  }

 private:
  Task task_;
  Index logits_;
  std::vector<float> weights_;
};

}  // namespace

std::unique_ptr<Learner> fit_linear(const Fit& job) {
  const Index logits = logits_for(job.task.classes);
  require_room(1.0 * job.task.width() * logits, job);
  std::vector<double> norms(job.examples.size());
  for (Index row = 0; row < job.examples.size(); ++row) {
    double sum = 0;
    for_each_value(job.examples, job.task, row, [&](Index /*at*/, double x) { sum += x * x; });
    norms[row] = sum;
  }
  std::vector<float> weights((job.task.width() + 1) * logits);
  for_each_task(logits, job.threads, [&](Index k) {
    const std::vector<double> own = separate(job, logits == 1 ? 1 : k, norms);
    for (std::size_t at = 0; at < own.size(); ++at) weights[at * logits + k] = own[at];
  });
  return std::make_unique<Linear>(job.task, std::move(weights));
}

std::unique_ptr<Learner> fit_majority(const Fit& job) {
  const Votes prior = votes_from(log_priors(job), job.task.classes);
  std::vector<float> weights(job.task.width() * prior.columns);
  weights.insert(weights.end(), prior.logits.begin(), prior.logits.end());
  return std::make_unique<Linear>(job.task, std::move(weights));
}

std::unique_ptr<Learner> read_linear(const Task& task, const SafetensorsFile& file) {
  return std::make_unique<Linear>(
      task, file.copy("linear.weights", {task.width() + 1, logits_for(task.classes)}));
}

}  // namespace gatework
