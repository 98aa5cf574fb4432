// Stands in for the part of CUDA's header that cuda/src uses, so that those sources compile as
// plain C++ and run on the CPU. It checks their logic, and nothing of a card's timing or its
// ordering of memory. To catch what a card would:
//
// - Work waits in a queue until the host synchronises, as it might on a card.
// - Device memory starts as NaN, ends at a guard page, and is unreadable outside that queue.
// - Blocks, and a block's threads between barriers, run in a shuffled order.
//
// Tests steer it through the environment:
//
//   GATEWORK_EMULATED_CARD   a card unlike the usual one; card.cpp lists them
//   GATEWORK_EMULATION_LOG   a file that gets a line for each kernel that exists, and for all work
//   GATEWORK_REMOVE_BARRIER  FILE:LINE of a barrier to ignore
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>

#define __global__
#define __device__
#define __forceinline__
#define __shared__
#define __grid_constant__
#define __launch_bounds__(...)

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned across = 1, unsigned down = 1) : x(across), y(down), z(1) {}
};

struct alignas(16) float4 {
  float x, y, z, w;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

// A barrier is known by its place, so that a test can take it away.
void __syncthreads(const char* file = __builtin_FILE(), int line = __builtin_LINE());

// All of a warp's lanes must take part in these.
float __shfl_xor_sync(unsigned lanes, float value, int distance, int line = __builtin_LINE());
int __any_sync(unsigned lanes, bool condition, int line = __builtin_LINE());

// Returns the old count. After `highest` comes 0.
unsigned atomicInc(unsigned* count, unsigned highest);
inline void __threadfence() {}

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidConfiguration,
  cudaErrorInsufficientDriver,
  cudaErrorDevicesUnavailable,
  cudaErrorNoDevice,
  cudaErrorUnsupportedPtxVersion,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
constexpr unsigned cudaStreamNonBlocking = 1;
constexpr unsigned cudaEventDefault = 0;
constexpr unsigned cudaEventDisableTiming = 2;
using cudaStream_t = struct EmulatedStream*;
using cudaEvent_t = struct EmulatedEvent*;

struct cudaDeviceProp {
  const char* name;
  int major, minor, multiProcessorCount, maxThreadsPerMultiProcessor;
  std::size_t sharedMemPerBlockOptin;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
};

cudaError_t cudaGetLastError();
const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);

cudaError_t cudaMalloc(void** data, std::size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaMallocHost(void** data, std::size_t bytes);
cudaError_t cudaFreeHost(void* data);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMemset2DAsync(void* data, std::size_t pitch, int value, std::size_t width,
                              std::size_t height, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

namespace emulation {

// Those of the oldest card that is supported, so that what runs here fits on any.
constexpr std::size_t max_shared_bytes = 64 << 10;

cudaError_t allow_shared_memory(const void* kernel, std::size_t bytes);
cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   std::function<void()> thread);
// `kind` is for the log.
cudaError_t enqueue(cudaStream_t stream, const char* kind, std::function<void()> work);
// Whether that much memory from `data` on lies inside one allocation on the device.
bool is_on_device(const void* data, std::size_t bytes);
// Runs every thread of a launch to its end. Returns how many atomic operations they made.
int run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

bool is_card(std::string_view kind);
void log(const std::string& line);

// Each kernel that the sources could launch is logged as the module loads.
bool log_kernel(const void* kernel, const char* name);
template <auto Kernel>
bool log_kernel() {
  return log_kernel(reinterpret_cast<const void*>(Kernel), __PRETTY_FUNCTION__);
}
template <auto Kernel>
inline const bool is_logged = log_kernel<Kernel>();

template <class... Parameters, class... Arguments>
cudaError_t bind_and_launch(bool /*is_logged*/, const cudaLaunchConfig_t* config,
                            void (*kernel)(Parameters...), const Arguments&... arguments) {
  static_assert((sizeof(Parameters) + ...) <= 4096, "a kernel has 4 KiB for its arguments");
  return launch(
      *config, reinterpret_cast<const void*>(kernel),
      [kernel, copies = std::tuple<Parameters...>(arguments...)] { std::apply(kernel, copies); });
}

}  // namespace emulation

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute /*attribute*/, int bytes) {
  return emulation::allow_shared_memory(reinterpret_cast<const void*>(kernel), bytes);
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel* /*kernel*/,
                                                          int /*threads*/,
                                                          std::size_t /*shared_bytes*/) {
  *blocks = 1;
  return cudaSuccess;
}

#define cudaLaunchKernelEx(config, kernel, ...) \
  emulation::bind_and_launch(emulation::is_logged<kernel>, config, kernel, __VA_ARGS__)
