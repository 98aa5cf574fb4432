// Cross-validation of the classic learners.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "gatework/core/random.hpp"
#include "gatework/kernels/error.hpp"
#include "learners/families.hpp"

namespace gatework {
namespace {

// Shuffled, sorted by class, and dealt round.
std::vector<Index> deal_folds(const Examples& examples, Index folds, std::uint32_t seed) {
  std::vector<std::int32_t> order = numbers_below(examples.size());
  Random(seed).shuffle(order);
  std::ranges::stable_sort(order, {}, [&](std::int32_t row) { return examples.labels[row]; });
  std::vector<Index> fold_of(order.size());
  for (Index at = 0; at < std::ssize(order); ++at) fold_of[order[at]] = at % folds;
  return fold_of;
}

struct Subset {
  std::vector<std::int64_t> offsets = {0};
  std::vector<float> features;
  std::vector<std::int32_t> labels;

  [[nodiscard]] Examples view() const { return {offsets, {}, features, labels}; }
};

struct Trial {
  Score score;
  double seconds = 0;
};

Trial try_fold(const Fit& job, std::span<const Index> fold_of, Index fold) {
  const ConstMatrix x = rows_of(job.examples, job.task);
  Subset fitted;
  Subset held_out;
  for (Index row = 0; row < x.rows; ++row) {
    Subset& part = fold_of[row] == fold ? held_out : fitted;
    part.offsets.push_back(std::ssize(part.offsets));
    part.features.insert(part.features.end(), x.row(row), x.row(row + 1));
    part.labels.push_back(job.examples.labels[row]);
  }
  const auto start = std::chrono::steady_clock::now();
  const Votes votes = fit_learner(job.settings, job.task, fitted.view())->score(held_out.view(), 1);
  return {Calibration().score(votes, {held_out.labels}),
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

Standing sum_up(LearnerKind kind, std::span<const Trial> trials, Index rows) {
  Standing standing = {kind};
  for (const Trial& trial : trials) {
    standing.accuracy += std::round(trial.score.accuracy * trial.score.examples);
    standing.seconds += trial.seconds / trials.size();
  }
  standing.accuracy /= rows;
  for (const Trial& trial : trials) {
    standing.deviation += std::pow(trial.score.accuracy - standing.accuracy, 2) / trials.size();
  }
  standing.deviation = std::sqrt(standing.deviation);
  return standing;
}

}  // namespace

std::vector<Standing> rank_learners(const LearnerSettings& settings, const Task& task,
                                    const Examples& examples, int threads,
                                    const std::function<void(double)>& on_progress) {
  const Index folds = std::min<Index>(settings.folds, examples.size());
  if (task.input.bag || folds < 2) {
    throw Error("choosing the best learner takes dense vectors, and at least two rows and folds");
  }
  check_labels(examples.labels, examples.size(), task.classes, 0);
  const std::vector<Index> fold_of = deal_folds(examples, folds, settings.seed);
  constexpr int first = static_cast<int>(LearnerKind::logistic);
  constexpr int candidates = static_cast<int>(LearnerKind::best) - first;
  std::vector<Trial> trials(candidates * folds);
  const std::thread::id caller = std::this_thread::get_id();
  for_each_task(std::ssize(trials), threads, [&](Index at) {
    LearnerSettings own = settings;
    own.kind = static_cast<LearnerKind>(first + at % candidates);
    trials[at % candidates * folds + at / candidates] =
        try_fold({own, task, examples, 1}, fold_of, at / candidates);
    if (on_progress && std::this_thread::get_id() == caller)
      on_progress((at + 1.0) / trials.size());
  });
  std::vector<Standing> standings(candidates);
  for (int at = 0; at < candidates; ++at) {
    standings[at] = sum_up(static_cast<LearnerKind>(first + at),
                           std::span(trials).subspan(at * folds, folds), examples.size());
  }
  std::ranges::stable_sort(standings, std::greater(), &Standing::accuracy);
  return standings;
}

}  // namespace gatework
