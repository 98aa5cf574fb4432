// Principal component analysis.
#pragma once

#include <vector>

#include "gatework/kernels/view.hpp"

namespace gatework {

struct Pca {
  std::vector<float> mean;    // [width]
  std::vector<float> axes;    // [components x width]; each one's largest element is positive
  std::vector<float> shares;  // [components] of the variance, falling

  // Throws if there are fewer columns than components. The rows must have no gaps between them.
  static Pca fit(ConstMatrix rows, Index components);

  [[nodiscard]] Index components() const { return std::ssize(shares); }
  // Fills [rows x components].
  void apply(ConstMatrix rows, float* result) const;
  bool operator==(const Pca&) const = default;
};

}  // namespace gatework
