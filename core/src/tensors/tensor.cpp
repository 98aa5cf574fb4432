#include "gatework/core/tensor.hpp"

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

Tensor::Tensor(Backend& backend, Index rows, Index columns) : Tensor(backend) {
  resize(rows, columns);
}

Matrix Tensor::resize(Index rows, Index columns) {
  view_ = {};  // in case there is no room
  view_ = buffer_.reserve_matrix(rows, columns);
  return view_;
}

void Tensor::upload(std::span<const float> values) {
  if (std::ssize(values) != rows() * columns()) {
    throw Error(
        fmt::format("a tensor of {} x {} cannot take {} values", rows(), columns(), values.size()));
  }
  backend_->upload({values.data(), rows(), columns(), columns()}, view_);
}

std::vector<float> Tensor::download() const { return gatework::download(*backend_, view_); }

Tensor tensor_of(Backend& backend, std::span<const float> values, Index rows, Index columns) {
  Tensor tensor(backend, rows, columns);
  tensor.upload(values);
  return tensor;
}

std::vector<float> download(Backend& backend, ConstMatrix matrix) {
  std::vector<float> values(matrix.rows * matrix.columns);
  backend.download(matrix, {values.data(), matrix.rows, matrix.columns, matrix.columns});
  return values;
}

const std::int32_t* upload(Backend& backend, std::span<const std::int32_t> list, Buffer& buffer) {
  auto* on_device = buffer.reserve<std::int32_t>(std::ssize(list));
  backend.upload(list.data(), list.size_bytes(), on_device);
  return on_device;
}

}  // namespace gatework
