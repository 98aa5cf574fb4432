// What this machine can compute on, and how to get a Backend for it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gatework/kernels/backend.hpp"

namespace gatework {

constexpr int max_threads = 1024;

struct BackendSettings {
  Schedule schedule = Schedule::fused;
  int threads = 0;              // 0 means default_threads()
  std::string instruction_set;  // empty means default_instruction_set()
};

std::unique_ptr<Backend> make_backend(const BackendSettings& settings = {});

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
