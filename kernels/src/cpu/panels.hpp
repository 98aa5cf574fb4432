// Weights rearranged into panels: strips of columns, each stored with no gaps, so that the inner
// loop reads memory straight through. They are packed once after each update.
#pragma once

#include "cpu/thread_pool.hpp"
#include "cpu/tile.hpp"
#include "gatework/kernels/products.hpp"

namespace gatework::GATEWORK_ISA {

// One or more matrices of [depth x columns], one after another.
struct Panels {
  Format format;
  Index matrices;
  Index depth;
  Index columns;
  Index together = 1;  // the panels of a matrix are divided only at multiples of this
  float* data = nullptr;

  [[nodiscard]] Index per_matrix() const { return divide_up(columns, panel_width); }
  [[nodiscard]] Index count() const { return matrices * per_matrix(); }
  [[nodiscard]] Index floats_each() const { return format.rows(depth) * panel_width; }
  // One of `parts` runs of all the panels, which are counted through one matrix's into the next's.
  [[nodiscard]] Range part(Index index, Index parts) const {
    const Range even = Range{0, count()}.part(index, parts);
    const auto rounded = [this](Index at) { return at - at % per_matrix() % together; };
    return {rounded(even.begin), rounded(even.end)};
  }
  // The terms of the block that starts with this one.
  [[nodiscard]] Range block_from(Index term) const {
    return {term, std::min(term + format.block_terms(), depth)};
  }
  // The words of one panel's block.
  [[nodiscard]] Matrix block(Index matrix, Index index, Range terms) const {
    float* panel = data + (matrix * per_matrix() + index) * floats_each();
    return {panel + format.rows(terms.begin) * panel_width, format.words(terms.size()),
            std::min(panel_width, columns - index * panel_width), panel_width};
  }
};

void transpose(ConstMatrix from, Matrix to);

// W, for products x W.
Panels pack_columns(ThreadPool pool, Format format, const Weights& weights);

// W^T, for products dy W^T, of each of the `matrices` that lie one below another in `weights`.
Panels pack_transposed(ThreadPool pool, Format format, const Weights& weights, Index matrices);

// Each direction's recurrent weights, with the columns reordered. All the gates of one register's
// worth of hidden units come one after another, so a run of panels has all that its cells need.
Panels pack_gates(ThreadPool pool, Format format, const Weights& weights, Index hidden);

constexpr Index most_left_rows = 192;

// result = bias + left * some of one matrix's panels.
struct RowsTimesPanels {
  const float* const* left;  // where each of at most most_left_rows starts
  Index matrix = 0;
  Range chosen;
  const float* bias = nullptr;  // for the chosen columns; may be null
  Matrix result;                // likewise
  bool is_far = false;          // whether the panels come from beyond the second-level cache
  bool in_reverse = false;      // whether to take near ones from the last to the first
};

void multiply(const Panels& panels, const RowsTimesPanels& product, Prefetches& prefetches);
// Some of its terms, in whole blocks. All but the first are added to `result`.
void multiply_terms(const Panels& panels, const RowsTimesPanels& product, Range all_terms,
                    Prefetches& prefetches);

}  // namespace gatework::GATEWORK_ISA
