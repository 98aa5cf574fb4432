#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/error.hpp"
#include "learners/families.hpp"

namespace gatework {
namespace {

bool is_gaussian(LearnerKind kind) {
  return kind >= LearnerKind::naive_bayes && kind <= LearnerKind::qda;
}

void check(LearnerKind kind, const Task& task) {
  if (kind == LearnerKind::best) throw Error("rank_learners must first say which learner is best");
  if (!task.input.bag || is_linear(kind) || kind == LearnerKind::majority) return;
  throw Error(fmt::format("the learner {} needs dense vectors", name_of(kind)));
}

void check(const Task& task, const Examples& examples) {
  if (examples.size() == 0) throw Error("there are no examples to learn from");
  check_labels(examples.labels, examples.size(), task.classes, 0);
  const auto is_feature = [&](Index token) { return token >= 0 && token < task.width(); };
  const bool fits = task.input.bag
                        ? examples.tokens.size() == examples.weights.size() &&
                              std::ranges::all_of(examples.tokens, is_feature)
                        : std::ssize(examples.features) == examples.size() * task.width();
  if (!fits)
    throw Error(fmt::format("a learner needs one vector of {} for each example", task.width()));
}

}  // namespace

std::unique_ptr<Learner> fit_learner(const LearnerSettings& settings, const Task& task,
                                     const Examples& examples, int threads) {
  check(settings.kind, task);
  check(task, examples);
  require_finite_numbers(examples, task.input, "example");
  const Fit job = {settings, task, examples, threads};
  if (is_linear(settings.kind)) return fit_linear(job);
  if (is_gaussian(settings.kind)) return fit_gaussians(job);
  if (settings.kind == LearnerKind::majority) return fit_majority(job);
  return settings.kind == LearnerKind::neighbours ? fit_neighbours(job) : fit_trees(job);
}

std::unique_ptr<Learner> read_learner(const LearnerSettings& settings, const Task& task,
                                      const SafetensorsFile& file) {
  const LearnerKind kind = settings.kind;
  check(kind, task);
  if (is_linear(kind) || kind == LearnerKind::majority) return read_linear(task, file);
  if (is_gaussian(kind)) return read_gaussians(task, file);
  if (kind == LearnerKind::neighbours) return read_neighbours(settings.neighbours, task, file);
  return read_trees(kind, task, file);
}

// Those that aim at margins of 1 are right about 19 times in 20 at that margin.
float usual_vote_weight(LearnerKind kind) {
  return is_linear(kind) && kind != LearnerKind::logistic ? 3 : 1;
}

std::vector<double> log_priors(const Fit& job) {
  std::vector<double> priors(job.task.classes);
  for (const std::int32_t label : job.examples.labels) ++priors[label];
  for (double& prior : priors) prior = std::log(std::max(prior, 0.5) / job.examples.size());
  return priors;
}

Votes votes_from(std::span<const double> scores, Index classes) {
  Votes votes = {1, logits_for(classes)};
  for (; !scores.empty(); scores = scores.subspan(classes)) {
    const double origin = classes == 2 ? scores[0] : std::ranges::max(scores.first(classes));
    for (const double score : scores.first(classes).last(votes.columns)) {
      votes.logits.push_back(static_cast<float>(std::clamp(score - origin, -1e4, 1e4)));
    }
  }
  return votes;
}

double log_of_votes(double votes) { return std::log(votes + 0.5); }

void require_room(double floats, const Fit& job) {
  if (3 * floats * sizeof(float) < host_memory_limit()) return;
  throw Error(fmt::format(
      "the learner {} would not fit in memory with {} features and {} classes; use fewer of either",
      name_of(job.settings.kind), job.task.width(), job.task.classes));
}

}  // namespace gatework
