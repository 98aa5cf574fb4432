// A transformer's attention, on the CPU.
#pragma once

#include "cpu/team.hpp"
#include "gatework/kernels/buffer.hpp"
#include "gatework/kernels/transformer_operations.hpp"

namespace gatework::GATEWORK_ISA {

void run_attention(Team all, const Attention& job, Buffer& scratch);

}  // namespace gatework::GATEWORK_ISA
