// Loads the CUDA back end when it is first wanted, so that programs start quickly and run where
// there is no CUDA.
#pragma once

#include "gatework/kernels/cuda_module.hpp"

namespace gatework {

// Throws, saying what is missing.
const CudaModule& load_cuda_module();

}  // namespace gatework
