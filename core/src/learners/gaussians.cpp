// Each class is a Gaussian, and its score is
//
//   offset - |whitening (x - mean)|^2 / 2
//
// QDA gives each class its own covariance, naive Bayes keeps only the diagonal of that, and LDA has
// one for all classes.
#include <algorithm>
#include <numeric>

#include "learners/families.hpp"
#include "learners/moments.hpp"

namespace gatework {
namespace {

class Gaussians final : public Learner {
 public:
  explicit Gaussians(const Task& task) : task_(task) {}

  Gaussians(const Task& task, const SafetensorsFile& file)
      : task_(task),
        means_(file.copy("gaussians.means", {task.classes, task.width()})),
        whitenings_(file.copy("gaussians.whitenings", {task.classes, task.width(), task.width()})),
        offsets_(file.copy("gaussians.offsets", {task.classes})) {}

  // A direction with no variance gets a little, `floor`.
  void add_class(const Eigen::VectorXd& mean, const Axes& axes, double floor, double log_prior) {
    const Eigen::ArrayXd deviations = axes.variances.array().max(floor).sqrt();
    const Rectangle whitening = (axes.rows.array().colwise() / deviations).cast<float>();
    means_.insert(means_.end(), mean.begin(), mean.end());
    whitenings_.insert(whitenings_.end(), whitening.data(), whitening.data() + whitening.size());
    offsets_.push_back(static_cast<float>(log_prior - deviations.log().sum()));
  }

  [[nodiscard]] Votes score(const Examples& examples, int threads) const override {
    const Index width = task_.width();
    std::vector<double> scores(examples.size() * task_.classes);
    for_each_block(examples.size(), 64, threads, [&](Range rows) {
      std::vector<float> white(width);
      for (Index k = 0; k < task_.classes; ++k) {
        for (Index row = rows.begin; row < rows.end; ++row) {
          project_onto(rows_of(examples, task_).row(row), &means_[k * width],
                       {&whitenings_[k * width * width], width, width, width}, white.data());
          scores[row * task_.classes + k] =
              offsets_[k] - std::inner_product(white.begin(), white.end(), white.begin(), 0.0) / 2;
        }
      }
    });
    return votes_from(scores, task_.classes);
  }

  [[nodiscard]] Index size() const override {
    return std::ssize(means_) + std::ssize(whitenings_) + std::ssize(offsets_);
  }

  void write(SafetensorsWriter& writer) const override {
    writer.add_array("gaussians.means", {task_.classes, task_.width()}, means_);
    writer.add_array("gaussians.whitenings", {task_.classes, task_.width(), task_.width()},
                     whitenings_);
    writer.add_array("gaussians.offsets", {task_.classes}, offsets_);
  }

 private:
  Task task_;
  std::vector<float> means_;
  std::vector<float> whitenings_;
  std::vector<float> offsets_;
};

}  // namespace

std::unique_ptr<Learner> fit_gaussians(const Fit& job) {
  const Index classes = job.task.classes;
  const Index width = job.task.width();
  require_room(3.0 * job.threads * classes * width * width, job);
  std::vector<std::vector<std::int32_t>> members(classes);
  for (std::int32_t row = 0; row < job.examples.size(); ++row) {
    members[job.examples.labels[row]].push_back(row);
  }
  std::vector<Moments> moments(classes);
  for_each_task(classes, job.threads, [&](Index k) {
    moments[k] = moments_of(rows_of(job.examples, job.task), members[k]);
  });
  Eigen::MatrixXd pooled = Eigen::MatrixXd::Zero(width, width);
  for (const Moments& own : moments) pooled += own.scatter / job.examples.size();
  const double floor = std::max(1e-7 * pooled.diagonal().maxCoeff(), 1e-20);

  const LearnerKind kind = job.settings.kind;
  const std::vector<double> priors = log_priors(job);
  auto learner = std::make_unique<Gaussians>(job.task);
  Axes axes = kind == LearnerKind::lda ? axes_of(pooled) : Axes{};
  for (Index k = 0; k < classes; ++k) {
    const Eigen::MatrixXd own = moments[k].scatter / std::max<double>(members[k].size(), 1);
    if (kind == LearnerKind::qda) axes = axes_of(own);
    if (kind == LearnerKind::naive_bayes) {
      axes = {own.diagonal(), Eigen::MatrixXd::Identity(width, width)};
    }
    learner->add_class(moments[k].mean, axes, floor, members[k].empty() ? -1e30 : priors[k]);
  }
  return learner;
}

std::unique_ptr<Learner> read_gaussians(const Task& task, const SafetensorsFile& file) {
  return std::make_unique<Gaussians>(task, file);
}

}  // namespace gatework
