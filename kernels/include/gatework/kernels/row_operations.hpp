// A Backend's operations that go a row or an element at a time: copies, sums of rows, activations,
// normalisation, dropout and pooling.
#pragma once

#include <cstdint>
#include <span>

#include "gatework/kernels/view.hpp"

namespace gatework {

struct Copy {
  ConstMatrix from;
  Matrix to;
};

// For each group, a list of rows: group g is members[starts[g]] up to members[starts[g + 1]].
// With weights, that is a sparse matrix in compressed rows.
struct RowGroups {
  const std::int32_t* starts = nullptr;
  const std::int32_t* members = nullptr;
  Index size = 0;                  // of `members`
  const float* weights = nullptr;  // for each member; none means 1

  [[nodiscard]] GATEWORK_INLINE float weight(Index member) const {
    return weights == nullptr ? 1.0F : weights[member];
  }
};

// Distinct rows of a matrix.
struct RowList {
  Index count = 0;
  const std::int32_t* rows = nullptr;  // none means 0 to count - 1

  [[nodiscard]] GATEWORK_INLINE Index operator[](Index at) const {
    return rows == nullptr ? at : rows[at];
  }
};

enum class Summary { mean, maximum };

struct Pooling {
  Summary summary = Summary::mean;
  const std::int32_t* offsets = nullptr;  // [sequences + 1]
  ConstMatrix x;                          // a row for each position
};

enum class Activation { sigmoid, tanh, relu };

// y = scale * (s - mean(s)) / sqrt(variance(s) + epsilon) + shift, for each row s of x + residual.
struct Normalisation {
  ConstMatrix x;
  ConstMatrix residual;  // or none
  const float* scale = nullptr;
  const float* shift = nullptr;
  float epsilon = 0;
  Matrix y;  // out; may be either input
};

// The gradients of that, with no residual.
struct NormalisationBack {
  ConstMatrix x;
  ConstMatrix dy;
  const float* scale = nullptr;
  float epsilon = 0;
  Matrix dx;       // out
  Matrix d_scale;  // out: each row's term of the gradient at `scale`
};

// Which values dropout removes. The choice depends on these numbers alone, so it is the same on
// every device, in the backward pass, and whatever else shares the batch.
struct DropoutMask {
  float rate = 0;
  std::uint32_t seed = 0;
  std::uint32_t step = 0;
  std::uint32_t layer = 0;
  // The rows come in runs, each of one example or one token.
  Index runs = 0;
  const std::int32_t* owners = nullptr;   // [runs] the number of that example or token
  const std::int32_t* offsets = nullptr;  // [runs + 1] their first rows; none if a run is one row

  [[nodiscard]] GATEWORK_INLINE Index first_row(Index run) const {
    return offsets == nullptr ? run : offsets[run];
  }
};

class RowOperations {
 public:
  virtual ~RowOperations() = default;
  virtual void copy(ConstMatrix from, Matrix to) = 0;
  virtual void copy_all(std::span<const Copy> copies) = 0;  // in one launch, on a GPU
  // to += share * (from - to)
  virtual void blend(ConstMatrix from, float share, Matrix to) = 0;
  // to += factor * from
  virtual void add_scaled(ConstMatrix from, float factor, Matrix to) = 0;
  // to[r] = from[rows[r]]
  virtual void gather_rows(ConstMatrix from, const std::int32_t* rows, Matrix to) = 0;
  // to[rows[r]] += from[r], where `rows` are distinct
  virtual void scatter_add_rows(ConstMatrix from, const std::int32_t* rows, Matrix to) = 0;
  // to[g] = the weighted sum of the rows of `from` in group g
  virtual void sum_row_groups(ConstMatrix from, RowGroups groups, Matrix to) = 0;
  // to[rows[g]] += the weighted sum of the rows of `from` in group g, where `rows` are distinct
  virtual void add_row_groups(ConstMatrix from, RowGroups groups, RowList rows, Matrix to) = 0;
  // sums += the sum of all the rows
  virtual void add_rows(ConstMatrix from, float* sums) = 0;

  // y = f(x), and dx = dy f'(x) given y. The output may be the input.
  virtual void activate(Activation function, ConstMatrix x, Matrix y) = 0;
  virtual void activate_back(Activation function, ConstMatrix y, ConstMatrix dy, Matrix dx) = 0;
  virtual void normalise(const Normalisation& job) = 0;
  virtual void normalise_back(const NormalisationBack& job) = 0;
  // y = x * mask / (1 - rate). The backward pass is the same operation.
  virtual void dropout(const DropoutMask& mask, ConstMatrix x, Matrix y) = 0;
  // y has a row for each sequence.
  virtual void pool(const Pooling& job, Matrix y) = 0;
  virtual void pool_back(const Pooling& job, ConstMatrix y, ConstMatrix dy, Matrix dx) = 0;
};

}  // namespace gatework
