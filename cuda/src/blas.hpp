// Matrix products by cuBLAS.
#pragma once

#include <cublas_v2.h>

#include "stream.hpp"

namespace gatework::cuda {

struct Operand {
  ConstMatrix matrix;
  bool transposed = false;
};

class Blas {
 public:
  Blas(Stream& stream, bool tf32);

  // result = left * right + keep * result
  void multiply(Operand left, Operand right, float keep, Matrix result);

 private:
  std::unique_ptr<std::remove_pointer_t<cublasHandle_t>, cublasStatus_t (*)(cublasHandle_t)>
      handle_;
};

}  // namespace gatework::cuda
