// Runs a launch's threads as fibers: each in turn goes as far as its next barrier, or as far as its
// next exchange with the other lanes of its warp. A block runs to its end before the next one
// starts, unless it waits for another.
#include <algorithm>
#include <array>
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
  void (*warp_work)(std::span<void* const>) = nullptr;
  void* argument = nullptr;  // of that
};

// These four belong to the block that is running.
std::vector<Thread> threads;
std::vector<unsigned> unstarted;
unsigned current = 0;
Fiber scheduler;  // while a thread runs

Fiber block_scheduler;  // while a block of a cooperative launch runs
long resumed = 0;       // threads, so far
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
    if (number % warp_lanes == 0 && thread.warp_work != nullptr) {
      std::array<void*, warp_lanes> arguments = {};
      std::ranges::transform(std::span(&thread, warp_lanes), arguments.begin(), &Thread::argument);
      thread.warp_work(arguments);
    }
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

void run_block(const cudaLaunchConfig_t& config, unsigned block,
               const std::function<void()>& body) {
  blockIdx = {block % gridDim.x, block / gridDim.x};
  threads.resize(blockDim.x * blockDim.y);
  auto* shared = reinterpret_cast<unsigned char*>(gatework::cuda::shared_memory);
  const std::size_t watched =
      config.dynamicSmemBytes == 0 ? 0 : std::min(config.dynamicSmemBytes + 4096, max_shared_bytes);
  std::memset(shared, 0xFF, watched);
  start_threads(body);
  for (auto ready = threads_to_resume(); !ready.empty(); ready = threads_to_resume()) {
    for (const unsigned number : ready) {
      ++resumed;
      become_thread(number);
      threads[number].fiber = std::move(threads[number].fiber).resume();
    }
  }
  if (std::any_of(shared + config.dynamicSmemBytes, shared + watched,
                  [](unsigned char byte) { return byte != 0xFF; })) {
    fail("a block wrote past its shared memory");
  }
}

// The blocks take turns until all have ended.
void run_together(const cudaLaunchConfig_t& config, const std::function<void()>& body) {
  std::vector<Fiber> blocks;
  blocks.reserve(gridDim.x * gridDim.y);
  for (unsigned block = 0; block < gridDim.x * gridDim.y; ++block) {
    blocks.emplace_back([&, block](Fiber&& caller) {
      block_scheduler = std::move(caller);
      run_block(config, block, body);
      return std::move(block_scheduler);
    });
  }
  for (int idle_rounds = 0; !blocks.empty(); std::erase_if(blocks, std::logical_not())) {
    const long before = resumed;
    for (const unsigned at : shuffled(blocks.size())) blocks[at] = std::move(blocks[at]).resume();
    idle_rounds = resumed == before ? idle_rounds + 1 : 0;
    if (idle_rounds > 2) fail("blocks are waiting for each other");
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
  atomics = 0;
  if (config.numAttrs > 0) {
    run_together(config, thread);
  } else {
    for (const unsigned block : shuffled(gridDim.x * gridDim.y)) run_block(config, block, thread);
  }
  return atomics;
}

void work_as_warp(void (*work)(std::span<void* const> arguments), void* argument) {
  threads[current].warp_work = work;
  threads[current].argument = argument;
  wait_at({Stop::Kind::exchange});
  threads[current].warp_work = nullptr;
}

void let_other_blocks_run() {
  if (!block_scheduler) fail("a block waits for another in a launch that is not cooperative");
  using gatework::cuda::shared_memory;
  const std::vector shared(std::begin(shared_memory), std::end(shared_memory));
  auto own = std::tuple(std::exchange(threads, {}), std::exchange(unstarted, {}), current,
                        std::move(scheduler), blockIdx, threadIdx);
  block_scheduler = std::move(block_scheduler).resume();
  std::tie(threads, unstarted, current, scheduler, blockIdx, threadIdx) = std::move(own);
  std::ranges::copy(shared, shared_memory);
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
