// Reading one file, in one process:
//
//   reading_bench table DATA      into lower-case tokens of two or more characters
//   reading_bench vectors FILE    every word's vector
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "gatework/nlp/corpus.hpp"
#include "gatework/nlp/word_vectors.hpp"

namespace {

using namespace gatework;

void table(benchmark::State& state, const std::string& path) {
  while (state.KeepRunning()) {
    Tokenizer tokenizer({.tokens = TokenKind::words_and_marks, .min_length = 2});
    ExampleReader reader({path}, {}, ReadPurpose::explore);
    state.counters["count"] = read_corpus(reader, tokenizer).columns.front().tokens.size();
  }
}

void vectors(benchmark::State& state, const std::string& path) {
  while (state.KeepRunning()) {
    state.counters["count"] = read_word_vectors(path, [](auto) { return true; }).values.size();
  }
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered
int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  const std::string kind = count == 3 ? arguments[1] : "";
  if (kind != "table" && kind != "vectors") {
    fmt::print(stderr, "usage: reading_bench table|vectors FILE\n");
    return 2;
  }
  benchmark::RegisterBenchmark(kind.c_str(), kind == "table" ? table : vectors,
                               std::string(arguments[2]))
      ->Iterations(1)
      ->Unit(benchmark::kSecond)
      ->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
