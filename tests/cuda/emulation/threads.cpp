// Runs a launch's threads as fibers: each in turn goes as far as its next barrier.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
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

Fiber scheduler;  // while a thread runs
int barrier = 0;  // the line of the one at which that thread stopped; 0 if it ended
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

void become_thread(unsigned number) { threadIdx = {number % blockDim.x, number / blockDim.x}; }

void run_with_barriers(const std::function<void()>& body) {
  static boost::context::pooled_fixedsize_stack stacks(65 << 10);
  std::vector<Fiber> threads(blockDim.x * blockDim.y);
  for (Fiber& thread : threads) {
    thread = Fiber(std::allocator_arg, stacks, [&body](Fiber&& caller) {
      scheduler = std::move(caller);
      body();
      barrier = 0;
      return std::move(scheduler);
    });
  }
  do {
    int first_stop = -1;
    for (const unsigned number : shuffled(threads.size())) {
      become_thread(number);
      threads[number] = std::move(threads[number]).resume();
      if (first_stop < 0) first_stop = barrier;
      if (barrier != first_stop) fail("a block's threads did not all reach the same barrier");
    }
  } while (barrier != 0);
}

void run_block(const cudaLaunchConfig_t& config, const std::function<void()>& body) {
  if (config.dynamicSmemBytes == 0) {  // no shared memory, so nothing for a barrier to guard
    for (const unsigned number : shuffled(blockDim.x * blockDim.y)) {
      become_thread(number);
      body();
    }
    return;
  }
  auto* shared = reinterpret_cast<unsigned char*>(gatework::cuda::shared_memory);
  std::memset(shared, 0xFF, max_shared_bytes);
  run_with_barriers(body);
  if (std::any_of(shared + config.dynamicSmemBytes, shared + max_shared_bytes,
                  [](unsigned char byte) { return byte != 0xFF; })) {
    fail("a block wrote past its shared memory");
  }
}

}  // namespace

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  for (const unsigned block : shuffled(gridDim.x * gridDim.y)) {
    blockIdx = {block % gridDim.x, block / gridDim.x};
    run_block(config, thread);
  }
}

}  // namespace emulation

void __syncthreads(const char* file, int line) {
  using namespace emulation;
  static const char* const removed = std::getenv("GATEWORK_REMOVE_BARRIER");  // as FILE:LINE
  if (removed != nullptr && fmt::format("{}:{}", file, line).ends_with(removed)) return;
  if (!scheduler) fail("a barrier in a kernel that has no shared memory");
  barrier = line;
  scheduler = std::move(scheduler).resume();
}
