// Keeps x W + b of the frequent tokens from batch to batch, for as long as no weight changes.
// That is half of a recurrent layer's arithmetic in prediction.
#pragma once

#include <vector>

#include "gatework/core/batch.hpp"
#include "gatework/core/layers/affine.hpp"

namespace gatework {

struct Projection {
  ConstMatrix rows;
  const std::int32_t* row_of = nullptr;  // each position's row; none if they are the same
};

class ProjectionCache {
 public:
  ProjectionCache(const Parameters& parameters, Index vocabulary);

  // `x` has a row for each of the batch's distinct tokens. The result lasts until the next call.
  Projection project(const Affine& affine, const Batch& batch, ConstMatrix x);

 private:
  const Parameters& parameters_;
  Index vocabulary_;
  std::uint64_t version_ = 0;
  std::uint64_t lexicon_ = 0;
  Precision precision_ = Precision::fp32;
  Tensor table_;  // the rows that are kept, then those that only this batch needs
  Index kept_ = 0;
  std::vector<std::int32_t> kept_row_;  // of each token low enough to be kept, or -1

  std::vector<std::int32_t> table_row_;  // of each of the batch's tokens
  std::vector<std::int32_t> lists_;      // the rows of x to project, then each position's row
  Buffer device_lists_;
  Tensor missing_x_;
};

}  // namespace gatework
