// Matrix products by cuBLAS.
#pragma once

#include <cublas_v2.h>

#include "gatework/kernels/precision.hpp"
#include "stream.hpp"

namespace gatework::cuda {

struct Operand {
  ConstMatrix matrix;
  bool transposed = false;
};

class Blas {
 public:
  explicit Blas(Stream& stream);

  // Other than in fp32, products run on tensor cores, which round their inputs to TF32's 10 bits.
  void set_precision(Precision precision);

  // result = left * right + keep * result
  void multiply(Operand left, Operand right, float keep, Matrix result);

 private:
  std::unique_ptr<std::remove_pointer_t<cublasHandle_t>, cublasStatus_t (*)(cublasHandle_t)>
      handle_;
  Precision precision_ = Precision::fp32;
};

}  // namespace gatework::cuda
