// What the CUDA back end's shared library offers to the program that loads it.
#pragma once

#include "gatework/kernels/devices.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {

struct CudaModule {
  const char* version;  // of gatework. The rest means something only if it is the loader's own
  // The module has its own copy of that choice.
  void (*use_wording)(const Wording* wording);
  // Both throw if there is a card that it cannot use.
  CudaStatus (*find_card)();
  std::unique_ptr<Backend> (*make_backend)(const BackendSettings& settings);
};

// Throws, saying what is missing.
const CudaModule& load_cuda_module();

}  // namespace gatework

extern "C" [[gnu::visibility("default")]] const gatework::CudaModule* gatework_cuda_module();
