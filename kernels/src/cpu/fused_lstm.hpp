// The `fused` recurrence on a CPU.
#pragma once

#include "cpu/operands.hpp"
#include "cpu/team.hpp"
#include "gatework/kernels/recurrence.hpp"

namespace gatework::GATEWORK_ISA {

void run_fused(Team team, Format format, const LstmForward& job, Buffer& scratch);
void run_fused(Team team, Format format, const LstmBackward& job, Buffer& scratch);

}  // namespace gatework::GATEWORK_ISA
