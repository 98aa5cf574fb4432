// A transformer's attention, on the GPU.
#pragma once

#include "gatework/kernels/backend.hpp"
#include "stream.hpp"

namespace gatework::cuda {

void attend(Stream& stream, const Attention& job, Buffer& scratch);

}  // namespace gatework::cuda
