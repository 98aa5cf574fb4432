#include "cuda_loader.hpp"

#include <cstdlib>
#include <filesystem>

#include <dlfcn.h>
#include <fmt/core.h>

#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

std::string module_path() {
  if (const char* given = std::getenv("GATEWORK_CUDA_MODULE")) return given;
  // Asked first because the answer is quick, and loading cuBLAS is not.
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) throw Error("there is no NVIDIA driver");
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", ignored)
                                         .replace_filename("libgatework_cuda.so");
  if (!path.is_absolute() || !std::filesystem::exists(path, ignored)) {
    throw Error(fmt::format(
        "{} is missing, and is built only where nvcc 12 or later is on the PATH", path.string()));
  }
  return path;
}

const CudaModule& load() {
  const std::string path = module_path();
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, "gatework_cuda_module");
  if (entry == nullptr) throw Error(fmt::format("the CUDA module cannot be loaded: {}", dlerror()));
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
