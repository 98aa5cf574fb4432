// The inner loops of every `fused` product. A tile is a few rows by up to four registers' worth
// of columns, and all its sums stay in registers from their first term to their last.
#pragma once

#include "cpu/operands.hpp"
#include "cpu/prefetches.hpp"

namespace gatework::GATEWORK_ISA {

constexpr int panel_vectors = 4;
constexpr Index panel_width = panel_vectors * vector_size;

// result = start + left * right, with each sum taken in order, whatever the number of rows.
struct PanelProduct {
  Format format;
  const float* const* left;  // word k of row r is left[r][left_offset + k * left_step]
  Index left_offset = 0;
  Index left_step = 1;
  const float* left_scales = nullptr;  // these two as in RoundedRows
  const std::uint32_t* left_zeros = nullptr;
  ConstMatrix right;  // [words x at most panel_width], as one block; read in whole registers
  ConstMatrix start;  // none for zero; `result` to accumulate; a stride of 0 repeats a bias
  Matrix result;
  const float* ahead = nullptr;  // the next product's `right`, if it is beyond the nearer caches
};

void multiply_panel(const PanelProduct& product, Prefetches& prefetches);

// The most multiply-adds that `rounds` can hold, on registers alone. Returns their number.
Index run_multiply_adds(Format format, Index rounds);

}  // namespace gatework::GATEWORK_ISA
