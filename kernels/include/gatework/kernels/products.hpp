// A Backend's matrix products, which are most of the arithmetic of every layer with weights.
#pragma once

#include "gatework/kernels/buffer.hpp"
#include "gatework/kernels/precision.hpp"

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

class Products {
 public:
  virtual ~Products() = default;
  // y = x W + bias, where `bias` may be null.
  virtual void project(ConstMatrix x, const Weights& weights, const float* bias, Matrix y) = 0;
  // dx = dy W^T
  virtual void project_back(ConstMatrix dy, const Weights& weights, Matrix dx) = 0;
  // dW += x^T dy, and d_bias += the sum of dy's rows unless it is null.
  virtual void add_gradients(ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* d_bias) = 0;
};

}  // namespace gatework
