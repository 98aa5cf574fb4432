// What this machine can compute on, and how to get a Backend for it.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/kernels/backend.hpp"

namespace gatework {

constexpr int max_threads = 1024;

struct BackendSettings {
  Device device = Device::cpu;
  Schedule schedule = Schedule::fused;
  std::optional<Precision> precision;  // none leaves it to a model's recipe, and is otherwise fp32
  // For the CPU.
  int threads = 0;              // 0 means default_threads()
  std::string instruction_set;  // empty means default_instruction_set()
  // For CUDA: the same as a `precision` of `mixed`.
  bool tf32 = false;
  int card = 0;  // the thread's current one; others count round and round those that are visible
};

// For real work on a GPU, prefer open_backend() in core/device_check.hpp, which tests it first.
std::unique_ptr<Backend> make_backend(const BackendSettings& settings = {});

struct CudaStatus {
  bool usable = false;
  std::string description;  // the card's name, or why there is none to use
  bool is_faulty = false;   // there seems to be a card, but it cannot be used
  int blocks = 0;           // of threads: the most that the card runs at once
};

// Whether there is a driver and a module to ask. It is quick, where `find_cuda` loads cuBLAS.
bool is_cuda_installed();
CudaStatus find_cuda();

std::string_view name_of(Device device);
std::string_view name_of(Schedule schedule);

// The builds of the CPU kernels that this processor can run, fastest first.
std::vector<std::string> instruction_sets();
// The one that the environment variable GATEWORK_ISA names, or else the fastest.
std::string default_instruction_set();

std::string processor_name();
// Both respect a container's quota; the thread count also CPU affinity and OMP_NUM_THREADS.
int default_threads();
std::size_t host_memory_limit();

}  // namespace gatework
