// Dropout, with its random numbers drawn many at a time.
#pragma once

#include "cpu/team.hpp"
#include "gatework/kernels/row_operations.hpp"

namespace gatework::GATEWORK_ISA {

void run_dropout(Team team, const DropoutMask& mask, ConstMatrix x, Matrix y);

}  // namespace gatework::GATEWORK_ISA
