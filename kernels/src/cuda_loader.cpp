#include "cuda_loader.hpp"

#include <cstdlib>

#include <dlfcn.h>
#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/modules.hpp"

namespace gatework {
namespace {

std::string module_path() {
  if (const char* given = std::getenv("GATEWORK_CUDA_MODULE")) return given;
  // Asked first because the answer is quick, and loading cuBLAS is not.
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) throw Error("there is no NVIDIA driver");
  std::string path = find_module("libgatework_cuda.so");
  if (path.empty()) {
    throw Error(
        "libgatework_cuda.so is missing, and is built only where nvcc 12 or later is on the PATH");
  }
  return path;
}

const CudaModule& load() {
  const std::string path = module_path();
  void* entry = load_module(path, "gatework_cuda_module");
  const CudaModule& module = *reinterpret_cast<decltype(&gatework_cuda_module)>(entry)();
  if (std::string_view(module.version) != GATEWORK_VERSION) {
    throw Error(fmt::format("{} belongs to gatework {}, and this is {}", path, module.version,
                            GATEWORK_VERSION));
  }
  return module;
}

}  // namespace

const CudaModule& load_cuda_module() {
  static const CudaModule& module = load();
  return module;
}

}  // namespace gatework
