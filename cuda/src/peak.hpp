// The card's rate of fp32 multiply-adds, without tensor cores.
#pragma once

#include "gatework/kernels/buffer.hpp"
#include "stream.hpp"

namespace gatework::cuda {

// In floating-point operations a second.
double measure_peak(Stream& stream, Buffer& scratch);

}  // namespace gatework::cuda
