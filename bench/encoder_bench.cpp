// Encoding a file's texts with a pretrained encoder, from word pieces to vectors:
//
//   encoder_bench PRECISION ENCODER sentence|pooler|first|mean MAX_TOKENS DATA RESULT
//
// RESULT is a safetensors file of the word pieces and the vectors, for a peer to check. With the
// output `none` nothing is encoded.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/profiler.hpp"
#include "gatework/nlp/corpus.hpp"
#include "gatework/nlp/sentence_model.hpp"

namespace {

using namespace gatework;

TokenRows read_pieces(const std::string& data, const WordPieces& pieces, std::size_t max_tokens) {
  Tokenizer tokenizer({.tokens = TokenKind::verbatim, .lowercase = false});
  ExampleReader reader({data}, {}, ReadPurpose::predict);
  TokenRows rows;
  while (const Example* example = reader.next()) {
    std::vector<std::int32_t> ids = {pieces.opening()};
    for (const std::string& token : tokenizer.tokenize(example->texts[0]))
      pieces.append(token, ids);
    ids.resize(std::min(ids.size(), max_tokens - 1));
    ids.push_back(pieces.closing());
    append(rows.tokens, ids);
    rows.close_row();
  }
  return rows;
}

template <class List>
void add_list(SafetensorsWriter& writer, const char* name, const List& list) {
  writer.add_array(name, {std::ssize(list)}, {list.begin(), list.end()});
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered
int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  if (count != 7) {
    fmt::print(stderr, "usage: encoder_bench PRECISION ENCODER OUTPUT MAX_TOKENS DATA RESULT\n");
    return 2;
  }
  const auto* output = std::ranges::find(encoder_output_names, std::string_view(arguments[3]));
  const bool encodes = output != encoder_output_names.end();
  EncoderRules rules = {.name = arguments[2]};
  if (encodes) rules.output = static_cast<EncoderOutput>(output - encoder_output_names.begin());
  const auto backend = make_backend({.precision = precision_named(arguments[1])});
  const SentenceModel model = load_sentence_model(rules, *backend);
  const TokenRows rows = read_pieces(arguments[5], model.pieces, std::stoi(arguments[4]));
  std::vector<float> vectors;

  const auto encode = [&](benchmark::State& state) {
    const std::unique_ptr<Network> network = model.network->replica(*backend);
    state.counters["peak"] = std::max(backend->measure_peak(), backend->measure_peak());
    Profiler profiler(*backend);
    while (state.KeepRunning()) {
      if (encodes) vectors = predict(*network, Examples{rows.offsets, rows.tokens});
    }
    double operations = 0;
    for (const Phase& phase : profiler.finish().phases) operations += phase.operations;
    state.counters["operations"] = operations;
  };
  benchmark::RegisterBenchmark("encode", encode)
      ->Iterations(1)
      ->Unit(benchmark::kSecond)
      ->UseRealTime();
  benchmark::RunSpecifiedBenchmarks();
  SafetensorsWriter writer;
  add_list(writer, "tokens", rows.tokens);
  add_list(writer, "offsets", rows.offsets);
  add_list(writer, "vectors", vectors);
  writer.write(arguments[6], false);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
