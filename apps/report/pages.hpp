// The page that each command can write. `command` is the command line that made it.
#pragma once

#include <span>
#include <string>

#include "gatework/core/benchmark.hpp"
#include "gatework/nlp/comparison.hpp"
#include "gatework/nlp/exploration.hpp"
#include "gatework/nlp/inspection.hpp"
#include "report/page.hpp"

namespace gatework::report {

Page explore_page(const Exploration& exploration, const std::string& command);

struct TrainingRun {
  const TrainingData& data;
  const Classifier& classifier;
  const TrainingResult& result;
};

Page training_page(const TrainingRun& run, const std::string& command);
Page evaluation_page(const Classifier& classifier, const Evaluation& evaluation,
                     const std::string& command);

Page comparison_page(const Comparison& comparison, const std::string& command);

Page inspection_page(const Inspection& inspection);
Page survey_page(const Survey& survey, const std::string& command);

struct BenchmarkRun {
  std::span<const ShapeTimings> results;
  std::string cpu;  // as they are to be described
  std::string gpu;
  bool compares = false;  // this machine's CPU and a GPU were both timed
  std::string other_cpu;  // of another machine, if it has timings among the results
  std::string other_gpu;
};

Page bench_page(const BenchmarkRun& run, const std::string& command);

}  // namespace gatework::report
