// Weights rearranged into panels, so that the inner loop reads memory straight through.
// They are packed once after each update, however many products then use them.
#pragma once

#include "cpu/team.hpp"
#include "cpu/tile.hpp"
#include "gatework/kernels/operations.hpp"

namespace gatework::GATEWORK_ISA {

struct Panels {
  float* data;
  Index count;
  Index depth;  // rows in each

  [[nodiscard]] float* operator[](Index panel) const { return data + panel * depth * panel_width; }
};

// Copies `matrix`, which is at most a panel wide, into a panel, and fills the rest with zeros.
void pack_panel(ConstMatrix matrix, float* panel);

// W, for products x W.
Panels pack_columns(Team team, const Weights& weights);

// W^T, for products dy W^T. W is `blocks` matrices, one below another, and each starts a panel.
Panels pack_transposed(Team team, const Weights& weights, Index blocks);

// The recurrent weights of each direction in turn. A panel holds all four gates of one
// register's worth of hidden units, so that a tile has everything that its cells need.
Panels pack_gates(Team team, const Weights& weights, Index hidden);

}  // namespace gatework::GATEWORK_ISA
