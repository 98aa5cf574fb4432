// The card, and the one queue of work on it. Every status that CUDA returns is checked here.
//
// The files of this folder use no syntax that only nvcc knows, so they also compile as plain C++
// against tests/cuda/emulation, which stands in for CUDA's headers and runs kernels on fibers.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include <cuda_runtime.h>

#include "gatework/kernels/view.hpp"

namespace gatework::cuda {

// Throws unless `status` is a success. `action` completes "CUDA could not ...", and
// `if_full` adds to the advice for a card that is out of memory.
void check(cudaError_t status, const char* action, const char* if_full = "");

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

constexpr int block_threads = 256;

struct Card {
  std::string name;
  int multiprocessors = 0;
  std::size_t shared_bytes = 0;  // the most that a block may ask for
  int threads = 0;               // that it runs at once
  bool has_tf32 = false;
};

bool is_any_card_visible();
// The one that this thread uses. Throws if there is none that the kernels can run on.
Card find_card();

struct Launch {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
};

class Stream {
 public:
  // On that card of those that are visible, which becomes this thread's.
  explicit Stream(int card);

  [[nodiscard]] const Card& card() const { return card_; }
  [[nodiscard]] cudaStream_t handle() const { return stream_.get(); }

  template <auto Kernel, class... Arguments>
  void launch(Launch shape, const Arguments&... arguments) {
    cudaLaunchConfig_t config = {};
    config.gridDim = shape.blocks;
    config.blockDim = shape.threads;
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = handle();
    check(cudaLaunchKernelEx(&config, Kernel, arguments...), "launch a kernel");
  }

  // Queues a copy and returns, so that the host can go on to prepare the next batch.
  void upload(MatrixView<const std::byte> host, MatrixView<std::byte> device);
  // These wait for everything in the queue.
  void download(MatrixView<const std::byte> device, MatrixView<std::byte> host);
  void synchronise();
  void zero(MatrixView<std::byte> device);
  // Zeros on the device, for a kernel to count on. It must leave them as zeros, which atomicInc
  // does by wrapping round; so no launch has to be preceded by one that clears them.
  unsigned* counters(Index count);

 private:
  // Page-locked memory from which the card fetches an upload when its turn comes.
  struct Staging {
    Owned<void*> memory{nullptr, cudaFreeHost};
    Index capacity = 0;
    Owned<cudaEvent_t> fetched{nullptr, cudaEventDestroy};
  };

  void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to, cudaMemcpyKind kind);

  Card card_;
  Owned<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  std::array<Staging, 8> staging_;  // used in turn, which bounds how far the host runs ahead
  std::size_t uploads_ = 0;
  Owned<void*> counters_{nullptr, cudaFree};
  Index counter_count_ = 0;
};

template <class T>
auto bytes_of(MatrixView<T> matrix) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  constexpr Index size = sizeof(T);
  return MatrixView<Byte>{reinterpret_cast<Byte*>(matrix.data), matrix.rows, matrix.columns * size,
                          matrix.stride * size};
}

}  // namespace gatework::cuda
