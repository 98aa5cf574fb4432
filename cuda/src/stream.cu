#include <algorithm>
#include <cstring>

#include "gatework/kernels/error.hpp"
#include "stream.hpp"

namespace gatework::cuda {
namespace {

std::string advice_for(cudaError_t status, const char* if_full) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return std::string("; stop other work on the card") + if_full;
    case cudaErrorDevicesUnavailable:
      return "; `nvidia-smi` shows its compute mode, and who is using it";
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
      return "; update the NVIDIA driver, or build gatework with an older CUDA Toolkit";
    default:
      return "";
  }
}

}  // namespace

void check(cudaError_t status, const char* action, const char* if_full) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a later call would report it again
  throw Error(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status) +
              advice_for(status, if_full));
}

bool is_any_card_visible() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice) return false;
  check(status, "find a card");
  return count > 0;
}

Card find_card() {
  int device = 0;
  cudaDeviceProp properties = {};
  check(cudaGetDevice(&device), "find a card");
  check(cudaGetDeviceProperties(&properties, device), "find a card");
  if (properties.major * 10 + properties.minor < 75) {
    throw Error(std::string(properties.name) + " is older than compute capability 7.5");
  }
  return {.name = properties.name,
          .multiprocessors = properties.multiProcessorCount,
          .shared_bytes = properties.sharedMemPerBlockOptin,
          .threads = properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor,
          .has_tf32 = properties.major >= 8};
}

Stream::Stream(int card) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "count its cards");
  if (card > 0) check(cudaSetDevice(card % count), "choose a card");
  card_ = find_card();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "start");
  stream_.reset(stream);
  for (Staging& staging : staging_) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
    staging.fetched.reset(event);
  }
}

void Stream::copy(MatrixView<const std::byte> from, MatrixView<std::byte> to, cudaMemcpyKind kind) {
  const Index bytes = from.rows * from.columns;
  if (bytes == 0) return;
  const bool has_gaps = from.rows > 1 && (from.stride != from.columns || to.stride != to.columns);
  check(has_gaps ? cudaMemcpy2DAsync(to.data, to.stride, from.data, from.stride, from.columns,
                                     from.rows, kind, handle())
                 : cudaMemcpyAsync(to.data, from.data, bytes, kind, handle()),
        "copy memory");
}

void Stream::upload(MatrixView<const std::byte> host, MatrixView<std::byte> device) {
  constexpr Index least_staged = 256 << 10;
  constexpr Index largest_staged = 16 << 20;
  const Index bytes = host.rows * host.columns;
  if (bytes == 0) return;
  if (bytes > largest_staged) {
    copy(host, device, cudaMemcpyHostToDevice);
    return synchronise();
  }
  Staging& staging = staging_[uploads_++ % staging_.size()];
  check(cudaEventSynchronize(staging.fetched.get()), "finish its work");
  if (staging.capacity < bytes) {
    const Index capacity = 2 * bytes + least_staged;
    void* memory = nullptr;
    check(cudaMallocHost(&memory, capacity), "lock host memory");
    staging.memory.reset(memory);
    staging.capacity = capacity;
  }
  const MatrixView<std::byte> staged = {static_cast<std::byte*>(staging.memory.get()), host.rows,
                                        host.columns, host.columns};
  for (Index row = 0; row < host.rows; ++row) {
    std::memcpy(staged.row(row), host.row(row), host.columns);
  }
  copy(staged, device, cudaMemcpyHostToDevice);
  check(cudaEventRecord(staging.fetched.get(), handle()), "record an event");
}

void Stream::download(MatrixView<const std::byte> device, MatrixView<std::byte> host) {
  copy(device, host, cudaMemcpyDeviceToHost);
  synchronise();
}

void Stream::synchronise() { check(cudaStreamSynchronize(handle()), "finish its work"); }

void Stream::zero(MatrixView<std::byte> device) {
  if (device.rows * device.columns == 0) return;
  check(cudaMemset2DAsync(device.data, device.stride, 0, device.columns, device.rows, handle()),
        "clear memory");
}

unsigned* Stream::counters(Index count) {
  if (count > counter_count_) {
    const Index grown = std::max<Index>(2 * count, 4096);
    void* memory = nullptr;
    check(cudaMalloc(&memory, grown * sizeof(unsigned)), "find memory for counters");
    counters_.reset(memory);  // which waits for the work that uses the old ones
    counter_count_ = grown;
    zero(bytes_of(MatrixView<unsigned>{static_cast<unsigned*>(memory), 1, grown, grown}));
  }
  return static_cast<unsigned*>(counters_.get());
}

}  // namespace gatework::cuda
