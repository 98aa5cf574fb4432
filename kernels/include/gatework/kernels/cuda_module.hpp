// What the CUDA back end's shared library offers to the program that loads it.
#pragma once

#include <string>

#include "gatework/kernels/devices.hpp"

namespace gatework {

struct CudaModule {
  const char* version;  // of gatework. The rest means something only if it is the loader's own
  // Both throw if there is no card that it can use.
  std::string (*card_name)();
  std::unique_ptr<Backend> (*make_backend)(const BackendSettings& settings);
};

}  // namespace gatework

extern "C" [[gnu::visibility("default")]] const gatework::CudaModule* gatework_cuda_module();
