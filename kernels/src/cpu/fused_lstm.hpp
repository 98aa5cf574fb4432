// The `fused` recurrence on a CPU.
#pragma once

#include "cpu/team.hpp"
#include "gatework/kernels/recurrence.hpp"

namespace gatework::GATEWORK_ISA {

void run_fused(Team team, const LstmForward& job, Buffer& scratch);
void run_fused(Team team, const LstmBackward& job, Buffer& scratch);

}  // namespace gatework::GATEWORK_ISA
