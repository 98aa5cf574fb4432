// Grows one decision tree, for classes or for numbers.
//
// Each row has a weight, and adds an amount to one of several sums. A split is chosen to give the
// most of, over its two sides,
//
//   the sum of the squared sums / the weight
//
// If a row adds its weight to its class's sum, that lowers Gini impurity the most. If all rows add
// a number to one sum, it lowers their squared error the most.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "gatework/core/random.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework {

// Each feature as one of up to 256 quantiles, so that a split needs a count and no sort.
struct BinnedRows {
  static constexpr int most_bins = 256;

  BinnedRows(ConstMatrix x, int threads);

  [[nodiscard]] const std::uint8_t* column(Index feature) const { return &bins[feature * rows]; }

  struct Extent {
    float lowest;
    float highest;
  };

  Index rows;
  std::vector<std::uint8_t> bins;            // [features x rows]
  std::vector<std::vector<Extent>> extents;  // of each feature's bins
};

// As it is in a model file. A fork's lower side follows it, and its upper side is `skip` further.
struct TreeNode {
  float feature = 0;  // in a leaf, -1 less the output that it adds to
  float value = 0;    // a fork's threshold, which the lower side includes; or what a leaf adds
  float skip = 0;

  [[nodiscard]] bool is_leaf() const { return feature < 0; }
  [[nodiscard]] Index output() const { return static_cast<Index>(-1 - feature); }
};

inline const TreeNode& leaf_for(const TreeNode* node, const float* x) {
  while (!node->is_leaf()) {
    node += x[static_cast<int>(node->feature)] <= node->value ? 1 : static_cast<int>(node->skip);
  }
  return *node;
}

struct TreeRow {
  std::int32_t row = 0;
  std::int32_t sum = 0;  // which one it adds to
  float amount = 0;
  float weight = 0;  // above 0
};

struct TreeRules {
  Index sums = 1;
  int depth = std::numeric_limits<int>::max();
  Index features = 0;  // to try at each fork, chosen at random; 0 for all
  bool random_thresholds = false;
};

struct GrownTree {
  struct Leaf {
    Index node;
    std::span<const TreeRow> rows;
  };

  // Each leaf adds 1 to the output that has its largest sum.
  std::vector<TreeNode> nodes;
  std::vector<Leaf> leaves;
};

// Reorders `rows`, so that each leaf's are together.
GrownTree grow_tree(const BinnedRows& x, std::span<TreeRow> rows, const TreeRules& rules,
                    Random& random);

}  // namespace gatework
