// A stream against the same network on whole sequences.
#include "gatework/core/stream.hpp"

#include <thread>

#include <doctest/doctest.h>

#include "gatework/core/inference.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

std::vector<float> run_stream(Stream& stream, const RandomExamples& sequence, Range steps) {
  const Index features = std::ssize(sequence.features) / sequence.offsets.back();
  std::vector<float> all;
  for (Index at = steps.begin; at < steps.end; ++at) {
    all.append_range(
        features == 0 ? stream.step(sequence.tokens[at])
                      : stream.step(std::span(sequence.features).subspan(at * features, features)));
  }
  return all;
}

struct Streamed {
  std::unique_ptr<Backend> backend = make_backend({.device = device_under_test()});
  Random random{1};
  RandomExamples sequence{random, {.features = 5}, {10}};
  Network network{*backend, {.features = 5}};
};

TEST_CASE("a stream gives what the whole sequence gives, on each instruction set") {
  const auto backend = make_backend({.device = device_under_test()});
  Random random(1);
  for (const Input input : {Input{.features = 5}, Input{.vocabulary = 9}}) {
    const RandomExamples sequence(random, input, {12});
    for (const int hidden : {1, 9, 16, 37, 64, 100}) {
      Network network(*backend, input);
      build_tagger(network, hidden, hidden + 2);
      const std::vector<float> whole = predict(network, sequence);
      for (const Precision precision : {Precision::fp32, Precision::mixed, Precision::int8}) {
        network.prefer(precision);
        for (const std::string& instruction_set : instruction_sets()) {
          INFO(instruction_set, " at hidden ", hidden, " in ", std::string(name_of(precision)));
          Stream stream(network, instruction_set);
          CHECK_LT(largest_error(run_stream(stream, sequence, {0, 12}), whole),
                   5 * spacing_of(precision));
        }
      }
    }
  }
}

TEST_CASE_FIXTURE(Streamed, "a stream's answer for a sequence is that for its steps so far") {
  for (const LayerSpec& last :
       {LayerSpec::of<Mean>(), LayerSpec::of<Maximum>(), LayerSpec::of<Gru>({4})}) {
    Network pooled(*backend, {.features = 5});
    pooled.add<Lstm>({.hidden = 19, .all_steps = true});
    pooled.add<Dropout>({0.5F});
    pooled.add(last);
    pooled.add<Relu>();
    scramble(pooled);
    Stream stream(pooled);
    for (Index step = 0; step < 10; ++step) {
      const std::vector<std::int64_t> offsets = {0, step + 1};
      CHECK_LT(largest_error(
                   run_stream(stream, sequence, {step, step + 1}),
                   predict(pooled, Examples{.offsets = offsets, .features = sequence.features})),
               2e-6);
    }
  }
}

TEST_CASE_FIXTURE(Streamed, "a stream's state is a batch's, and can be copied, set and reset") {
  build_tagger(network, 7, 2);
  Stream stream(network);
  const std::vector<float> whole = run_stream(stream, sequence, {0, 10});
  Tensor state(*backend, 1, network.state_width());
  backend->zero(state.view());
  network.load_all(sequence);
  network.forward_from(state.view());
  CHECK_LT(largest_error(stream.state(), state.download()), 2e-6);

  stream.reset();
  run_stream(stream, sequence, {0, 4});
  Stream copy = stream;
  Stream fresh(network);
  std::ranges::copy(stream.state(), fresh.state().begin());
  scramble(network, 1);  // which none of them notices
  const std::vector<float> rest(whole.begin() + 4 * 2, whole.end());
  std::vector<float> on_other_thread;
  std::jthread other([&] { on_other_thread = run_stream(copy, sequence, {4, 10}); });
  CHECK_EQ(run_stream(stream, sequence, {4, 10}), rest);
  CHECK_EQ(run_stream(fresh, sequence, {4, 10}), rest);
  other.join();
  CHECK_EQ(on_other_thread, rest);
}

TEST_CASE_FIXTURE(Streamed, "a stream refuses the wrong input, and layers that read ahead") {
  build_tagger(network, 7, 2);
  Stream stream(network);
  CHECK_THROWS_WITH(stream.step(std::vector(4, 1.0F)),
                    "a step of this stream has 5 features, not 4");
  CHECK_THROWS_WITH(stream.step(3), "this stream reads numbers, not tokens");
  network.add<Rnn>({.hidden = 2, .bidirectional = true});
  scramble(network);
  CHECK_THROWS_WITH(Stream(network).reset(),
                    "rnn2 cannot run a step at a time, since it reads later steps too");

  Network tokens(*backend, {.vocabulary = 9});
  build_tagger(tokens, 7, 2);
  CHECK_THROWS_WITH(Stream(tokens).step(9), "the token 9 is outside the vocabulary of 9");
  CHECK_THROWS_AS(Stream(tokens).step(-1), Error);
}

}  // namespace
}  // namespace gatework::test
