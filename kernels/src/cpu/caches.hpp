// What the kernels assume of the caches. These sizes choose between ways to do the same sums, so a
// processor with other caches gets the same bits.
#pragma once

#include "gatework/kernels/view.hpp"

namespace gatework::GATEWORK_ISA {

constexpr Index line_size = 16;                 // floats in a cache line
constexpr Index l2_usable_bytes = 768 << 10;    // of one core's second-level cache
constexpr Index l2_operand_floats = 128 << 10;  // weights that stay there through a product
constexpr Index l2_resident_floats = 96 << 10;  // weights that stay there from step to step
constexpr Index l2_block_floats = 64 << 10;     // weights that stay there while a step's rows go by
constexpr Index cached_rows_floats = 1 << 20;   // a matrix that stays in the cores' own caches
constexpr Index last_level_floats = 2 << 20;    // a tape that stays in the shared cache

}  // namespace gatework::GATEWORK_ISA
