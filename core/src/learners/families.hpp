// The families of classic learners, and what they have in common.
#pragma once

#include <atomic>
#include <exception>

#include "gatework/core/learners.hpp"

namespace gatework {

struct Fit {
  const LearnerSettings& settings;
  const Task& task;
  const Examples& examples;
  int threads;
};

std::unique_ptr<Learner> fit_linear(const Fit& job);
std::unique_ptr<Learner> fit_gaussians(const Fit& job);
std::unique_ptr<Learner> fit_trees(const Fit& job);
std::unique_ptr<Learner> fit_neighbours(const Fit& job);
// A linear one, with only its intercept.
std::unique_ptr<Learner> fit_majority(const Fit& job);

std::unique_ptr<Learner> read_linear(const Task& task, const SafetensorsFile& file);
std::unique_ptr<Learner> read_gaussians(const Task& task, const SafetensorsFile& file);
std::unique_ptr<Learner> read_trees(LearnerKind kind, const Task& task,
                                    const SafetensorsFile& file);
std::unique_ptr<Learner> read_neighbours(int count, const Task& task, const SafetensorsFile& file);

// Of examples that are not a bag.
inline ConstMatrix rows_of(const Examples& examples, const Task& task) {
  return {examples.features.data(), examples.size(), task.width(), task.width()};
}

// The logarithm of each class's share. One that has no example gets half of one.
std::vector<double> log_priors(const Fit& job);
// From a score for each class. Two classes have one logit: the second's less the first's.
Votes votes_from(std::span<const double> scores, Index classes);
// A count of votes as such a score.
double log_of_votes(double votes);
// Throws unless that many floats would fit in memory.
void require_room(double floats, const Fit& job);

// Calls work(task) for each, in parallel, and passes on an exception.
template <class Work>
void for_each_task(Index tasks, int threads, Work work) {
  std::exception_ptr failure;
  std::atomic<bool> has_failed = false;
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (tasks > 1 && threads > 1)
  for (Index task = 0; task < tasks; ++task) {
    try {
      if (!has_failed) work(task);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// The same, with work(Range) for blocks of rows.
template <class Work>
void for_each_block(Index rows, Index size, int threads, Work work) {
  for_each_task(divide_up(rows, size), threads,
                [&](Index at) { work(Range{at * size, std::min(rows, (at + 1) * size)}); });
}

}  // namespace gatework
