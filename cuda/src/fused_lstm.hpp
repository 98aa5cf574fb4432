// The `fused` recurrence on a GPU.
#pragma once

#include "gatework/kernels/recurrence.hpp"
#include "stream.hpp"

namespace gatework::cuda {

bool can_fuse(const Card& card, int hidden);

void run_fused(Stream& stream, const LstmForward& job);
void run_fused(Stream& stream, const LstmBackward& job);

}  // namespace gatework::cuda
