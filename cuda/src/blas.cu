#include "blas.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework::cuda {
namespace {

void check_blas(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const bool out_of_memory = status == CUBLAS_STATUS_ALLOC_FAILED;
  throw Error(std::string("cuBLAS could not ") + action + ": " + cublasGetStatusString(status) +
              (out_of_memory ? "; free some of the card's memory, or lower the batch size" : ""));
}

}  // namespace

Blas::Blas(Stream& stream) : handle_(nullptr, cublasDestroy) {
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle), "start");
  handle_.reset(handle);
  check_blas(cublasSetStream(handle, stream.handle()), "join the stream");
}

void Blas::set_precision(Precision precision) {
  if (precision == precision_) return;
  const bool is_fp32 = precision == Precision::fp32;
  check_blas(
      cublasSetMathMode(handle_.get(), is_fp32 ? CUBLAS_DEFAULT_MATH : CUBLAS_TF32_TENSOR_OP_MATH),
      "set its precision");
  precision_ = precision;
}

// cuBLAS stores matrices by column, so it sees each of ours transposed: C^T = B^T A^T.
void Blas::multiply(Operand left, Operand right, float keep, Matrix result) {
  const Index depth = left.transposed ? left.matrix.rows : left.matrix.columns;
  if (result.rows == 0 || (depth == 0 && keep == 1)) return;
  const auto operation = [](Operand operand) {
    return operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const float one = 1;
  check_blas(cublasSgemm(handle_.get(), operation(right), operation(left), result.columns,
                         result.rows, depth, &one, right.matrix.data, right.matrix.stride,
                         left.matrix.data, left.matrix.stride, &keep, result.data, result.stride),
             "multiply matrices");
}

}  // namespace gatework::cuda
