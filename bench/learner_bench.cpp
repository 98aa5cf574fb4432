// Fitting one classic learner, and scoring it on other rows:
//
//   learner_bench KIND FILE
//
// FILE is in the safetensors format, with the floats x and test_x [rows x features] and y and
// test_y.
#include <numeric>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "gatework/core/learners.hpp"
#include "gatework/kernels/devices.hpp"

namespace {

using namespace gatework;

struct Part {
  Part(const SafetensorsFile& file, const std::string& prefix)
      : features(file.floats(prefix + "x")),
        labels(file.floats(prefix + "y").begin(), file.floats(prefix + "y").end()),
        offsets(labels.size() + 1) {
    std::iota(offsets.begin(), offsets.end(), 0);
  }

  [[nodiscard]] Examples view() const { return {offsets, {}, features, labels}; }

  std::span<const float> features;
  std::vector<std::int32_t> labels;
  std::vector<std::int64_t> offsets;
};

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered
int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  const auto* name =
      std::ranges::find(learner_names, std::string_view(count == 3 ? arguments[1] : ""));
  if (name == learner_names.end()) {
    fmt::print(stderr, "usage: learner_bench KIND FILE\n");
    return 2;
  }
  const SafetensorsFile file(arguments[2]);
  const Part training(file, "");
  const Part test(file, "test_");
  const Task task = {{.features = file.shape("x").at(1)}, std::ranges::max(training.labels) + 1};
  const LearnerSettings settings = {static_cast<LearnerKind>(name - learner_names.begin())};
  const auto fit = [&](benchmark::State& state) {
    std::unique_ptr<Learner> learner;
    while (state.KeepRunning())
      learner = fit_learner(settings, task, training.view(), default_threads());
    const Votes votes = learner->score(test.view(), default_threads());
    state.counters["accuracy"] = Calibration().score(votes, {test.labels}).accuracy;
  };
  benchmark::RegisterBenchmark("fit", fit)->Iterations(1)->Unit(benchmark::kSecond)->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
