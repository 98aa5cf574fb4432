// What the emulated card says of itself, and the log of what it does. GATEWORK_EMULATED_CARD may
// be:
//
//   absent       there is a driver, but no card
//   taken        its compute mode is prohibited, or exclusive with another process on it
//   full         there is no room even to start
//   nearly-full  there is room to start, but not for a real job
//   old-driver   the driver is older than the CUDA runtime
//   old-for-ptx  the card is newer than the module's machine code, and the driver older than its
//   PTX wrong        its products are wrong pascal       compute capability 6.1, which is too old
//   turing       compute capability 7.5, which has no TF32
//   large        132 multiprocessors
#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "cuda_runtime.h"

namespace emulation {

bool is_card(std::string_view kind) {
  static const char* const chosen = std::getenv("GATEWORK_EMULATED_CARD");
  return chosen != nullptr && chosen == kind;
}

void log(const std::string& line) {
  static const char* const path = std::getenv("GATEWORK_EMULATION_LOG");
  if (path != nullptr) std::ofstream(path, std::ios::app) << line << '\n';
}

bool log_kernel(const void* kernel, const char* name) {
  log(fmt::format("kernel {} {}", kernel, name));
  return true;
}

}  // namespace emulation

using emulation::is_card;

cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t status) {
  constexpr const char* names[] = {"no error",
                                   "invalid argument",
                                   "out of memory",
                                   "invalid configuration",
                                   "the driver's version is insufficient",
                                   "the device is busy or unavailable",
                                   "no device",
                                   "the PTX is from an unsupported toolchain"};
  return names[status];
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (is_card("absent")) return cudaErrorNoDevice;
  if (is_card("old-driver")) return cudaErrorInsufficientDriver;
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidValue; }

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

// It usually has few multiprocessors, so that small tests have more sequences than blocks.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  const int capability = is_card("pascal") ? 61 : (is_card("turing") ? 75 : 80);
  *properties = {.name = "emulated card",
                 .major = capability / 10,
                 .minor = capability % 10,
                 .multiProcessorCount = is_card("large") ? 132 : 3,
                 .maxThreadsPerMultiProcessor = is_card("large") ? 2048 : 512,
                 .sharedMemPerBlockOptin = emulation::max_shared_bytes};
  return cudaSuccess;
}
