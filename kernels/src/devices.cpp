#include "gatework/kernels/devices.hpp"

#include <cstdlib>

#include <fmt/format.h>

#include "cpu/host_backend.hpp"
#include "gatework/kernels/cuda_module.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/stream_kernels.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {

// Each is the folder cpu/, compiled for one instruction set.
namespace avx512_vnni {
MakeCpuBackend make_cpu_backend;
StreamKernels make_stream_kernels();
}  // namespace avx512_vnni
namespace avx512 {
MakeCpuBackend make_cpu_backend;
StreamKernels make_stream_kernels();
}  // namespace avx512
namespace avx2 {
MakeCpuBackend make_cpu_backend;
StreamKernels make_stream_kernels();
}  // namespace avx2
namespace baseline {
MakeCpuBackend make_cpu_backend;
StreamKernels make_stream_kernels();
}  // namespace baseline

namespace {

struct CpuBuild {
  const char* name;
  MakeCpuBackend* make;
  StreamKernels (*make_stream_kernels)();
};

std::vector<CpuBuild> runnable_builds() {
  std::vector<CpuBuild> builds;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    if (__builtin_cpu_supports("avx512vnni")) {
      builds.push_back(
          {"avx512_vnni", avx512_vnni::make_cpu_backend, avx512_vnni::make_stream_kernels});
    }
    builds.push_back({"avx512", avx512::make_cpu_backend, avx512::make_stream_kernels});
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    builds.push_back({"avx2", avx2::make_cpu_backend, avx2::make_stream_kernels});
  }
#endif
  builds.push_back({"baseline", baseline::make_cpu_backend, baseline::make_stream_kernels});
  return builds;
}

CpuBuild find_build(std::string_view name) {
  for (const CpuBuild& build : runnable_builds()) {
    if (name == build.name) return build;
  }
  throw Error(fmt::format("this processor cannot run '{}' kernels; set GATEWORK_ISA to one of {}",
                          name, fmt::join(instruction_sets(), ", ")));
}

CpuBuild build_or_default(const std::string& name) {
  return find_build(name.empty() ? default_instruction_set() : name);
}

std::unique_ptr<Backend> make_on_cpu(const BackendSettings& settings) {
  const CpuBuild build = build_or_default(settings.instruction_set);
  return std::unique_ptr<Backend>(build.make(settings.schedule, settings.threads));
}

std::unique_ptr<Backend> make_on_gpu(const BackendSettings& settings) {
  const CudaStatus cuda = find_cuda();
  if (cuda.usable) return load_cuda_module().make_backend(settings);
  throw Error(fmt::format("cannot use CUDA: {}; {} works anywhere", cuda.description,
                          setting::cpu_device.name()));
}

}  // namespace

std::string_view name_of(Device device) { return device == Device::cpu ? "cpu" : "cuda"; }

std::string_view name_of(Schedule schedule) {
  return schedule == Schedule::fused ? "fused" : "stepwise";
}

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const CpuBuild& build : runnable_builds()) names.emplace_back(build.name);
  return names;
}

std::string default_instruction_set() {
  const char* forced = std::getenv("GATEWORK_ISA");
  return forced != nullptr && *forced != 0 ? find_build(forced).name : instruction_sets().front();
}

StreamKernels stream_kernels(const std::string& instruction_set) {
  return build_or_default(instruction_set).make_stream_kernels();
}

std::unique_ptr<Backend> make_backend(const BackendSettings& settings) {
  if (settings.threads < 0 || settings.threads > max_threads) {
    throw Error(
        fmt::format("cannot use {} threads; the limit is {}", settings.threads, max_threads));
  }
  BackendSettings complete = settings;
  if (complete.threads == 0) complete.threads = default_threads();
  std::unique_ptr<Backend> backend =
      settings.device == Device::cuda ? make_on_gpu(complete) : make_on_cpu(complete);
  if (settings.precision) backend->set_precision(*settings.precision);
  return backend;
}

}  // namespace gatework
