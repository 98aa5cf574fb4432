// The arguments of a Backend's operations, other than the LSTM's recurrence.
// All pointers are to the device's memory, and nothing overlaps unless its comment says so.
#pragma once

#include <cstdint>

#include "gatework/kernels/buffer.hpp"
#include "gatework/kernels/precision.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework {

// Weights rearranged into the order in which a back end reads them. The back end fills it when
// it needs it; whoever changes the weights clears `fresh`.
struct PackedCopy {
  Buffer buffer;
  bool fresh = false;
  Precision precision = Precision::fp32;  // that it was packed for
};

struct Weights {
  ConstMatrix values;                  // [inputs x outputs]
  PackedCopy* for_forward = nullptr;   // required by back ends whose schedule is `fused`
  PackedCopy* for_backward = nullptr;  // likewise
};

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

struct SomeRows {
  ConstMatrix matrix;
  RowList rows;
};

enum class Summary { mean, maximum };

struct Pooling {
  Summary summary = Summary::mean;
  const std::int32_t* offsets = nullptr;  // [sequences + 1]
  ConstMatrix x;                          // a row for each position
};

enum class Activation { sigmoid, tanh, relu };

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

// One logit a row means a sigmoid and binary cross-entropy; more mean softmax.
struct CrossEntropy {
  ConstMatrix logits;  // [rows x voters*logits] each voter has its own loss
  Index voters = 1;
  const std::int32_t* labels = nullptr;  // [rows]
  const float* class_weights = nullptr;  // a row's loss is multiplied by its label's; none means 1
  float gradient_scale = 1;
  Matrix d_logits;  // out: gradient_scale * d(the row's loss) / d(logits)
  Matrix scores;    // out, [voters*rows x 2]: the loss, then 1 if the label was the likeliest
};

// y = scale * (s - mean(s)) / sqrt(variance(s) + epsilon) + shift, for each row s of x + residual.
struct Normalisation {
  ConstMatrix x;
  ConstMatrix residual;
  const float* scale = nullptr;
  const float* shift = nullptr;
  float epsilon = 0;
  Matrix y;  // out; may be either input
};

// output = softmax(queries keys^T / sqrt(a head's width)) values, within each sequence and head.
// The heads lie side by side.
struct Attention {
  Index sequences = 0;
  const std::int32_t* offsets = nullptr;  // [sequences + 1] no sequence is empty
  Index longest = 0;
  Index heads = 1;
  bool one_query = false;  // `queries` and `output` have a row for each sequence, not each position
  ConstMatrix queries;
  ConstMatrix keys;
  ConstMatrix values;
  Matrix output;
};

// With the bias corrections already folded into `rate` and `epsilon`.
struct AdamCoefficients {
  float rate = 0;
  float mean_gain = 0;    // 1 - beta1
  float square_gain = 0;  // 1 - beta2
  float epsilon = 0;
  float decay = 0;  // AdamW's: the learning rate times the weight decay
};

// Four matrices of one shape. The rows that are updated have their gradient set to zero.
struct AdamUpdate {
  AdamCoefficients coefficients;
  Matrix values;
  Matrix gradient;
  Matrix mean;
  Matrix square;
  RowList rows;
  // If there is one, and its root is above `max_norm`, the gradient is scaled down to match.
  const float* squared_norm = nullptr;
  float max_norm = 0;
};

}  // namespace gatework
