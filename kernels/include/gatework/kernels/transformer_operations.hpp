// What a transformer needs of a Backend beside products. These have no backward pass.
#pragma once

#include "gatework/kernels/view.hpp"

namespace gatework {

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

class TransformerOperations {
 public:
  virtual ~TransformerOperations() = default;
  virtual void gelu(Matrix x) = 0;  // in place
  virtual void attend(const Attention& job) = 0;
};

}  // namespace gatework
