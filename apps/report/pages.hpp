// The page that each command can write. `command` is the command line that made it.
#pragma once

#include <span>
#include <string>

#include "gatework/core/benchmark.hpp"
#include "gatework/nlp/classifier.hpp"
#include "gatework/nlp/exploration.hpp"
#include "report/page.hpp"

namespace gatework::report {

Page explore_page(const Exploration& exploration, const std::string& command);

struct TrainingRun {
  const TrainingData& data;
  const Classifier& classifier;
  std::span<const EpochReport> history;
  const Evaluation& test;  // which may be of no rows
};

Page training_page(const TrainingRun& run, const std::string& command);
Page evaluation_page(const Classifier& classifier, const Evaluation& evaluation,
                     const std::string& command);

struct BenchmarkRun {
  std::span<const ShapeTimings> results;
  std::string cpu;  // as they are to be described
  std::string gpu;
  bool compares = false;  // both were timed
};

Page bench_page(const BenchmarkRun& run, const std::string& command);

}  // namespace gatework::report
