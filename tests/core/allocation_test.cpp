// The linker sends the libraries' calls to the allocator through the counters here.
#include <atomic>

#include <doctest/doctest.h>

#include "gatework/core/adam.hpp"
#include "gatework/core/loss.hpp"
#include "gatework/core/stream.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/networks.hpp"

namespace {
std::atomic<int> allocations = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {
void* __real_malloc(std::size_t size);
void* __real__Znwm(std::size_t size);
int __real_posix_memalign(void** data, std::size_t alignment, std::size_t size);

void* __wrap_malloc(std::size_t size) { return ++allocations, __real_malloc(size); }
void* __wrap__Znwm(std::size_t size) { return ++allocations, __real__Znwm(size); }
int __wrap_posix_memalign(void** data, std::size_t alignment, std::size_t size) {
  return ++allocations, __real_posix_memalign(data, alignment, size);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace gatework::test {

TEST_CASE("a training step allocates nothing once it has met its largest batch") {
  for (const Schedule schedule : {Schedule::fused, Schedule::stepwise}) {
    const auto backend = make_backend({.schedule = schedule});
    Random random(1);
    const RandomExamples examples(random, {.vocabulary = 500}, draw_lengths(random, 48, 40));
    Network network(*backend, {.vocabulary = 500});
    build_classifier(network, 128);
    CrossEntropyLoss loss(*backend);
    Adam adam(network.parameters(), {});
    const auto count_in_epoch = [&] {
      allocations = 0;
      for (int first = 0; first < 48; first += 16) {
        network.load(examples, std::span(examples.all).subspan(first, 16));
        network.backward(loss.add(network.forward(training), network.batch()));
        adam.step();
      }
      return allocations.load();
    };
    CHECK_GT(count_in_epoch(), 0);
    CHECK_EQ(count_in_epoch(), 0);
  }
}

TEST_CASE("a stream allocates nothing, from its first step on") {
  const auto backend = make_backend();
  Network network(*backend, {.vocabulary = 5});
  build_tagger(network, 70, 3);
  for (const Precision precision : {Precision::fp32, Precision::int8}) {
    network.prefer(precision);
    allocations = 0;
    Stream stream(network);
    const int to_make = allocations.exchange(0);
    for (int token = 0; token < 5; ++token) stream.step(token);
    stream.reset();
    const int to_run = allocations;
    CHECK_GT(to_make, 0);
    CHECK_EQ(to_run, 0);
  }
}

}  // namespace gatework::test
