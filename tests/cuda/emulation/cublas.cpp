#include <bit>
#include <cstdint>

#include <Eigen/Core>

#include "cublas_v2.h"

struct EmulatedBlas {
  cudaStream_t stream = nullptr;
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
};

namespace {

template <class T>
struct Stored {
  T* data;
  int rows;
  int columns;
  int leading;

  [[nodiscard]] bool is_valid() const {
    const std::size_t floats = std::size_t{1} * leading * (columns - 1) + rows;
    return leading >= std::max(1, rows) && emulation::is_on_device(data, floats * sizeof(float));
  }
  [[nodiscard]] auto map() const {
    return Eigen::MatrixXf::Map(data, rows, columns, Eigen::OuterStride<>(leading));
  }
};

float round_to_tf32(float value) {
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & 0xFFFFE000);
}

Eigen::MatrixXf read(Stored<const float> stored, cublasOperation_t operation, cublasMath_t mode) {
  Eigen::MatrixXf matrix = stored.map();
  if (operation == CUBLAS_OP_T) matrix.transposeInPlace();
  if (mode == CUBLAS_TF32_TENSOR_OP_MATH) matrix = matrix.unaryExpr(&round_to_tf32);
  return matrix;
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "invalid value"; }

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new EmulatedBlas;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                           int m, int n, int k, const float* alpha, const float* a, int lda,
                           const float* b, int ldb, const float* beta, float* c, int ldc) {
  using Operand = Stored<const float>;
  const Operand left = op_a == CUBLAS_OP_N ? Operand{a, m, k, lda} : Operand{a, k, m, lda};
  const Operand right = op_b == CUBLAS_OP_N ? Operand{b, k, n, ldb} : Operand{b, n, k, ldb};
  const Stored<float> result = {c, m, n, ldc};
  if (!left.is_valid() || !right.is_valid() || !result.is_valid())
    return CUBLAS_STATUS_INVALID_VALUE;
  const auto multiply = [=, scale = *alpha, keep = *beta, mode = handle->mode] {
    Eigen::MatrixXf sum = scale * read(left, op_a, mode) * read(right, op_b, mode);
    if (emulation::is_card("wrong")) sum *= 1.1F;
    if (keep != 0) sum += keep * result.map();  // with beta 0, C need not hold numbers
    result.map() = sum;
  };
  return emulation::enqueue(handle->stream, "product", multiply) == cudaSuccess
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_INVALID_VALUE;
}
