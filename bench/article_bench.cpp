// Prediction of one article at a time, from text to probabilities, in one process:
//
//   article_bench PRECISION MODEL DATA...
//
// Every seventh row is predicted once, from a freshly loaded model, so no cache has met it.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/classifier.hpp"

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered
int main(int count, char** arguments) {
  using namespace gatework;
  benchmark::Initialize(&count, arguments);
  if (count < 4) {
    fmt::print(stderr, "usage: article_bench PRECISION MODEL DATA...\n");
    return 2;
  }
  std::vector<std::vector<std::string>> articles;
  ExampleReader reader({arguments + 3, arguments + count}, {}, ReadPurpose::predict);
  while (const Example* example = reader.next()) {
    if (reader.report().rows.read % 7 == 1)
      articles.emplace_back(example->texts.begin(), example->texts.end());
  }

  const auto one_at_a_time = [&](benchmark::State& state) {
    const auto backend = make_backend({.precision = precision_named(arguments[1])});
    Classifier classifier = Classifier::load(arguments[2], *backend);
    for (auto article = articles.begin(); state.KeepRunning(); ++article) {
      const std::vector<std::string_view> texts(article->begin(), article->end());
      benchmark::DoNotOptimize(classifier.predict(texts));
    }
  };
  benchmark::RegisterBenchmark("article", one_at_a_time)
      ->Iterations(std::ssize(articles))
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
