// The kernels that have files of their own. Each does the Backend's operation of the same name.
#pragma once

#include "gatework/kernels/backend.hpp"
#include "stream.hpp"

namespace gatework::cuda {

bool can_fuse(const Card& card, int hidden);
void run_fused(Stream& stream, const ForwardRecurrence& job);
void run_fused(Stream& stream, const BackwardRecurrence& job);
void pool(Stream& stream, const Pooling& job, Matrix y);
void pool_back(Stream& stream, const Pooling& job, ConstMatrix y, ConstMatrix dy, Matrix dx);
void attend(Stream& stream, const Attention& job, Buffer& scratch);
double measure_peak(Stream& stream, Buffer& scratch);  // in fp32, without tensor cores

}  // namespace gatework::cuda
