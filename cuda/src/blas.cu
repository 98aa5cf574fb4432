#include "blas.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework::cuda {
namespace {

void check(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const bool out_of_memory = status == CUBLAS_STATUS_ALLOC_FAILED;
  throw Error(std::string("cuBLAS could not ") + action + ": " + cublasGetStatusString(status) +
              (out_of_memory ? "; free some of the card's memory, or lower the batch size" : ""));
}

}  // namespace

Blas::Blas(Stream& stream, bool tf32) : handle_(nullptr, cublasDestroy) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle), "start");
  handle_.reset(handle);
  check(cublasSetStream(handle, stream.handle()), "join the stream");
  check(cublasSetMathMode(handle, tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH),
        "set its precision");
}

// cuBLAS stores matrices by column, so it sees each of ours transposed: C^T = B^T A^T.
void Blas::multiply(Operand left, Operand right, float keep, Matrix result) {
  const Index depth = left.transposed ? left.matrix.rows : left.matrix.columns;
  if (result.rows == 0 || (depth == 0 && keep == 1)) return;
  const auto operation = [](Operand operand) {
    return operand.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const float one = 1;
  check(cublasSgemm(handle_.get(), operation(right), operation(left), result.columns, result.rows,
                    depth, &one, right.matrix.data, right.matrix.stride, left.matrix.data,
                    left.matrix.stride, &keep, result.data, result.stride),
        "multiply matrices");
}

}  // namespace gatework::cuda
