// The `fused` recurrence on a GPU. Each precision has a source file of its own, because only newer
// cards have the instructions for `mixed`.
#pragma once

#include "gatework/kernels/recurrence.hpp"
#include "stream.hpp"

namespace gatework::cuda {

bool can_fuse_fp32(const Card& card, int hidden);
void run_fused_fp32(Stream& stream, const LstmForward& job, Buffer& scratch);
void run_fused_fp32(Stream& stream, const LstmBackward& job, Buffer& scratch);

bool can_fuse_mixed(const Card& card, int hidden);
void run_fused_mixed(Stream& stream, const LstmForward& job, Buffer& scratch);
void run_fused_mixed(Stream& stream, const LstmBackward& job, Buffer& scratch);

}  // namespace gatework::cuda
