// Runs a launch's threads as fibers: each in turn goes as far as its next barrier, or as far as its
// next exchange with the other lanes of its warp.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <fmt/core.h>

#include "cuda_runtime.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace gatework::cuda {
float4 shared_memory[emulation::max_shared_bytes / sizeof(float4)];
}

namespace emulation {
namespace {

using Fiber = boost::context::fiber;

constexpr unsigned warp_lanes = 32;

// Where a thread has stopped.
struct Stop {
  enum class Kind { end, barrier, exchange } kind = Kind::end;
  int line = 0;

  bool operator==(const Stop&) const = default;
};

struct Thread {
  Stop stop;
  Fiber fiber;
  float offered = 0;    // to its warp
  float published = 0;  // once all the warp's lanes have offered theirs
};

std::vector<Thread> threads;  // of the block that is running
std::vector<unsigned> unstarted;
unsigned current = 0;
Fiber scheduler;  // while a thread runs
int atomics = 0;
std::minstd_rand random_order;

[[noreturn]] void fail(const char* problem) {
  std::fprintf(stderr, "emulated card: %s\n", problem);
  std::abort();
}

std::vector<unsigned> shuffled(unsigned count) {
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random_order);
  return order;
}

void become_thread(unsigned number) {
  current = number;
  threadIdx = {number % blockDim.x, number / blockDim.x};
}

void wait_at(Stop stop) {
  threads[current].stop = stop;
  scheduler = std::move(scheduler).resume();
  threads[current].stop = {};
}

// Runs each thread to its first stop. Most never wait, so a fiber goes on to start the next one.
void start_threads(const std::function<void()>& body) {
  static boost::context::pooled_fixedsize_stack stacks(65 << 10);
  unstarted = shuffled(threads.size());
  while (!unstarted.empty()) {
    Fiber fiber(std::allocator_arg, stacks, [&body](Fiber&& caller) {
      scheduler = std::move(caller);
      while (!unstarted.empty()) {
        become_thread(unstarted.back());
        unstarted.pop_back();
        body();
      }
      return std::move(scheduler);
    });
    fiber = std::move(fiber).resume();
    threads[current].fiber = std::move(fiber);
  }
}

// Those of the warps that wait for an exchange; or if there are none, all that wait at a barrier.
std::vector<unsigned> threads_to_resume() {
  std::vector<unsigned> ready;
  for (unsigned number = 0; number < threads.size(); ++number) {
    Thread& thread = threads[number];
    if (thread.stop != threads[number / warp_lanes * warp_lanes].stop) {
      fail("a warp's lanes did not all reach the same barrier or exchange");
    }
    if (thread.stop.kind != Stop::Kind::exchange) continue;
    thread.published = thread.offered;
    ready.push_back(number);
  }
  std::shuffle(ready.begin(), ready.end(), random_order);
  if (!ready.empty()) return ready;
  for (const Thread& thread : threads) {
    if (thread.stop != threads[0].stop)
      fail("a block's threads did not all reach the same barrier");
  }
  return shuffled(threads[0].stop.kind == Stop::Kind::barrier ? threads.size() : 0);
}

void run_block(const cudaLaunchConfig_t& config, const std::function<void()>& body) {
  auto* shared = reinterpret_cast<unsigned char*>(gatework::cuda::shared_memory);
  const std::size_t watched =
      config.dynamicSmemBytes == 0 ? 0 : std::min(config.dynamicSmemBytes + 4096, max_shared_bytes);
  std::memset(shared, 0xFF, watched);
  start_threads(body);
  for (auto ready = threads_to_resume(); !ready.empty(); ready = threads_to_resume()) {
    for (const unsigned number : ready) {
      become_thread(number);
      threads[number].fiber = std::move(threads[number].fiber).resume();
    }
  }
  if (std::any_of(shared + config.dynamicSmemBytes, shared + watched,
                  [](unsigned char byte) { return byte != 0xFF; })) {
    fail("a block wrote past its shared memory");
  }
}

// Returns the warp's lanes, with the value that each has offered.
std::span<const Thread> exchange(unsigned lanes, float value, int line) {
  if (lanes != 0xFFFFFFFF) fail("an exchange among only some of a warp's lanes");
  threads[current].offered = value;
  wait_at({Stop::Kind::exchange, line});
  return std::span(threads).subspan(current / warp_lanes * warp_lanes, warp_lanes);
}

}  // namespace

int run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  threads.resize(blockDim.x * blockDim.y);
  atomics = 0;
  for (const unsigned block : shuffled(gridDim.x * gridDim.y)) {
    blockIdx = {block % gridDim.x, block / gridDim.x};
    run_block(config, thread);
  }
  return atomics;
}

}  // namespace emulation

using namespace emulation;

void __syncthreads(const char* file, int line) {
  static const char* const removed = std::getenv("GATEWORK_REMOVE_BARRIER");  // as FILE:LINE
  if (removed != nullptr && fmt::format("{}:{}", file, line).ends_with(removed)) return;
  wait_at({Stop::Kind::barrier, line});
}

float __shfl_xor_sync(unsigned lanes, float value, int distance, int line) {
  const std::span<const Thread> warp = exchange(lanes, value, line);
  return warp[(current ^ distance) % warp_lanes].published;
}

int __any_sync(unsigned lanes, bool condition, int line) {
  const auto holds = [](const Thread& lane) { return lane.published != 0; };
  return std::ranges::any_of(exchange(lanes, condition ? 1 : 0, line), holds) ? 1 : 0;
}

unsigned atomicInc(unsigned* count, unsigned highest) {
  ++atomics;
  return std::exchange(*count, *count >= highest ? 0 : *count + 1);
}
