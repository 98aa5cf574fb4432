// The mean or the maximum of each sequence, on the GPU.
#pragma once

#include "gatework/kernels/row_operations.hpp"
#include "stream.hpp"

namespace gatework::cuda {

// As in Backend.
void pool(Stream& stream, const Pooling& job, Matrix y);
void pool_back(Stream& stream, const Pooling& job, ConstMatrix y, ConstMatrix dy, Matrix dx);

}  // namespace gatework::cuda
