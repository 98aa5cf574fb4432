// The emulated card's memory and its queue of work, which all streams share.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda_runtime.h"

struct EmulatedStream {};

struct EmulatedEvent {
  std::size_t work_before = 0;
};

namespace emulation {
namespace {

constexpr std::size_t most_poisoned = 256 << 20;  // in one allocation

struct Allocation {
  void* pages;
  std::size_t page_bytes;  // without the guard page
  std::size_t bytes;
};

std::map<const char*, Allocation, std::greater<>> allocations;
std::map<const void*, std::size_t> allowed_shared_bytes;
std::deque<std::function<void()>> queue;
std::size_t finished = 0;

std::size_t page_size() { return sysconf(_SC_PAGESIZE); }

void protect_all(int access) {
  for (const auto& [start, allocation] : allocations) {
    mprotect(allocation.pages, allocation.page_bytes, access);
  }
}

cudaError_t run_until(std::size_t count) {
  if (finished >= count) return cudaSuccess;
  protect_all(PROT_READ | PROT_WRITE);
  for (; finished < count; ++finished, queue.pop_front()) queue.front()();
  protect_all(PROT_NONE);
  return cudaSuccess;
}

cudaError_t run_all() { return run_until(finished + queue.size()); }

bool is_valid(const void* data, std::size_t pitch, std::size_t width, std::size_t height,
              bool on_device) {
  return width <= pitch && is_on_device(data, pitch * (height - 1) + width) == on_device;
}

}  // namespace

bool is_on_device(const void* data, std::size_t bytes) {
  const auto* start = static_cast<const char*>(data);
  const auto before = allocations.lower_bound(start);
  return before != allocations.end() && start + bytes <= before->first + before->second.bytes;
}

// The back end's stream does not wait for the default one, so work put there would race.
cudaError_t enqueue(cudaStream_t stream, const char* kind, std::function<void()> work) {
  if (stream == nullptr) return cudaErrorInvalidValue;
  queue.emplace_back([kind, run = std::move(work)] {
    log(fmt::format("work {}", kind));
    run();
  });
  return cudaSuccess;
}

cudaError_t allow_shared_memory(const void* kernel, std::size_t bytes) {
  if (bytes > max_shared_bytes) return cudaErrorInvalidValue;
  allowed_shared_bytes[kernel] = bytes;
  return cudaSuccess;
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   std::function<void()> thread) {
  const unsigned threads = config.blockDim.x * config.blockDim.y;
  if (threads == 0 || threads > 1024 || config.gridDim.x == 0 || config.gridDim.y == 0 ||
      config.gridDim.y > 65535 ||
      config.dynamicSmemBytes > std::max<std::size_t>(48 << 10, allowed_shared_bytes[kernel])) {
    return cudaErrorInvalidConfiguration;
  }
  if (is_card("old-for-ptx")) return cudaErrorUnsupportedPtxVersion;
  return enqueue(config.stream, "kernel", [config, kernel, body = std::move(thread)] {
    const int atomics = run_grid(config, body);
    log(fmt::format("ran {} {} {}", kernel, config.gridDim.x * config.gridDim.y, atomics));
  });
}

}  // namespace emulation

using namespace emulation;

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  if (bytes > std::size_t{is_card("nearly-full") ? 200U : 1200U} << 20)
    return cudaErrorMemoryAllocation;
  const std::size_t page_bytes = (bytes + page_size() - 1) / page_size() * page_size();
  void* pages = mmap(nullptr, page_bytes + page_size(), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return cudaErrorMemoryAllocation;
  if (bytes <= most_poisoned) std::memset(pages, 0xFF, page_bytes);
  mprotect(pages, page_bytes + page_size(), PROT_NONE);
  char* start = static_cast<char*>(pages) + (page_bytes - bytes) / 64 * 64;
  allocations[start] = {pages, page_bytes, bytes};
  *data = start;
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  run_all();
  const auto found = allocations.extract(static_cast<char*>(data));
  if (found.empty()) std::abort();
  munmap(found.mapped().pages, found.mapped().page_bytes + page_size());
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** data, std::size_t bytes) {
  *data = std::malloc(bytes);
  return *data == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t cudaFreeHost(void* data) {
  std::free(data);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  if (!is_valid(to, to_pitch, width, height, kind == cudaMemcpyHostToDevice) ||
      !is_valid(from, from_pitch, width, height, kind == cudaMemcpyDeviceToHost)) {
    return cudaErrorInvalidValue;
  }
  return enqueue(stream, "copy", [=] {
    for (std::size_t row = 0; row < height; ++row) {
      std::memcpy(static_cast<char*>(to) + row * to_pitch,
                  static_cast<const char*>(from) + row * from_pitch, width);
    }
  });
}

cudaError_t cudaMemset2DAsync(void* data, std::size_t pitch, int value, std::size_t width,
                              std::size_t height, cudaStream_t stream) {
  if (!is_valid(data, pitch, width, height, true)) return cudaErrorInvalidValue;
  return enqueue(stream, "clear", [=] {
    for (std::size_t row = 0; row < height; ++row)
      std::memset(static_cast<char*>(data) + row * pitch, value, width);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  if (is_card("taken")) return cudaErrorDevicesUnavailable;
  if (is_card("full")) return cudaErrorMemoryAllocation;
  *stream = new EmulatedStream;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return run_all(); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new EmulatedEvent;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  event->work_before = finished + queue.size();
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return run_until(event->work_before); }

// The emulation has no clock of its own, so each piece of work counts as a microsecond.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (end->work_before > finished) return cudaErrorInvalidValue;
  *milliseconds = 1e-3F * (end->work_before - start->work_before);
  return cudaSuccess;
}
