// How one step of the `fused` schedule is cut into blocks, and a block's product.
#pragma once

#include "cpu/partition.hpp"

namespace gatework::GATEWORK_ISA {

constexpr Index step_rows = 12 / tile_rows * tile_rows;  // whole tiles
constexpr Index block_columns = 512;

// Some sequences and some panels of one direction, at one step.
struct Block {
  const RunningSequence* sequences;
  Index rows;
  bool is_start;  // there is no step before, in the order of this pass
  Index direction;
  Range panels;
  bool is_far;  // it is the first to want panels that the second-level cache has lost
};

// Each thread has one.
struct Workspace {
  const float* left[step_rows];
  Prefetches prefetches;
  alignas(64) float sums[step_rows][block_columns + line_size];

  [[nodiscard]] Matrix sums_of(const Block& block) {
    return {sums[0], block.rows, block.panels.size() * panel_width, block_columns + line_size};
  }
  void clear_sums(const Block& block) {
    const Matrix own = sums_of(block);
    for (Index r = 0; r < own.rows; ++r) std::fill_n(own.row(r), own.columns, 0.0F);
  }
};

// Calls visit(block) for each block of a step.
template <class Visit>
GATEWORK_INLINE void for_each_block(const Panels& panels, Range own_panels,
                                    const RunningBatch& batch, Visit visit) {
  // As many panels as stay in the second-level cache while all the rows go by.
  const Index fitting =
      std::min(l2_block_floats / panels.floats_each(), block_columns / panel_width);
  const Index most_panels = std::max<Index>(fitting / panels.together, 1) * panels.together;
  const Index per_direction = panels.per_matrix();
  for (Index next = own_panels.begin; next < own_panels.end;) {
    const Index direction = next < per_direction ? 0 : 1;
    const Index first = next - direction * per_direction;
    const Index count = std::min({most_panels, per_direction - first, own_panels.end - next});
    for (const bool is_start : {false, true}) {
      // Blocks are whole tiles, as evenly as they can be.
      const Range rows = is_start ? batch.starting() : batch.continuing();
      const Index parts = divide_up(rows.size(), step_rows);
      for (Index part = 0; part < parts; ++part) {
        const Range tiles = Range{0, divide_up(rows.size(), tile_rows)}.part(part, parts);
        const Index begin = rows.begin + tiles.begin * tile_rows;
        visit(Block{.sequences = batch.sequences() + begin,
                    .rows = std::min(tiles.size() * tile_rows, rows.end - begin),
                    .is_start = is_start,
                    .direction = direction,
                    .panels = {first, first + count},
                    .is_far = part == 0 && is_large(panels, own_panels)});
      }
    }
    next += count;
  }
}

// workspace.sums = the rows in workspace.left * the block's panels
inline void multiply_step(const Panels& panels, const Block& block, Workspace& workspace) {
  multiply(panels,
           {.left = workspace.left,
            .matrix = block.direction,
            .chosen = block.panels,
            .result = workspace.sums_of(block),
            .is_far = block.is_far},
           workspace.prefetches);
}

}  // namespace gatework::GATEWORK_ISA
