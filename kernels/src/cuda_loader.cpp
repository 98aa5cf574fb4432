// Loads the CUDA back end when it is first wanted, so that programs run where there is no CUDA.
#include <cstdlib>

#include <dlfcn.h>
#include <fmt/core.h>

#include "gatework/kernels/cuda_module.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/modules.hpp"

namespace gatework {
namespace {

const char* given_module() { return std::getenv("GATEWORK_CUDA_MODULE"); }

std::string module_path() {
  return given_module() != nullptr ? given_module() : find_module("libgatework_cuda.so");
}

// Null if nothing is.
const char* what_is_missing() {
  if (given_module() != nullptr) return nullptr;
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) return "there is no NVIDIA driver";
  if (!module_path().empty()) return nullptr;
  return "libgatework_cuda.so is missing, and is built only where nvcc 12 or later is on the PATH";
}

const CudaModule& load() {
  const std::string path = module_path();
  void* entry = load_module(path, "gatework_cuda_module");
  const CudaModule& module = *reinterpret_cast<decltype(&gatework_cuda_module)>(entry)();
  if (std::string_view(module.version) != GATEWORK_VERSION) {
    throw Error(fmt::format("{} belongs to gatework {}, and this is {}", path, module.version,
                            GATEWORK_VERSION));
  }
  module.use_wording(wording_in_use());
  return module;
}

}  // namespace

const CudaModule& load_cuda_module() {
  static const CudaModule& module = load();
  return module;
}

bool is_cuda_installed() { return what_is_missing() == nullptr; }

CudaStatus find_cuda() {
  if (const char* missing = what_is_missing()) return {.description = missing};
  try {
    return load_cuda_module().find_card();
  } catch (const Error& error) {
    return {.description = error.what(), .is_faulty = true};
  }
}

}  // namespace gatework
