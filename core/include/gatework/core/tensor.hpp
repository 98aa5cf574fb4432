// A matrix of floats that owns its memory on a device. Kernels take views of it.
#pragma once

#include <span>
#include <vector>

#include "gatework/kernels/backend.hpp"

namespace gatework {

// Move-only. The Backend must outlive it.
class Tensor {
 public:
  explicit Tensor(Backend& backend) : backend_(&backend), buffer_(backend) {}
  // The values are not initialised.
  Tensor(Backend& backend, Index rows, Index columns);

  // The values are lost. It allocates only to grow past its largest size so far.
  Matrix resize(Index rows, Index columns);

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] Index rows() const { return view_.rows; }
  [[nodiscard]] Index columns() const { return view_.columns; }
  [[nodiscard]] Matrix view() { return view_; }
  [[nodiscard]] ConstMatrix view() const { return view_; }

  // From and to the host's memory, row after row with no gaps.
  void upload(std::span<const float> values);
  [[nodiscard]] std::vector<float> download() const;

 private:
  Backend* backend_;
  Buffer buffer_;
  Matrix view_;
};

// Of values that lie row after row with no gaps.
Tensor tensor_of(Backend& backend, std::span<const float> values, Index rows, Index columns);

// A copy in the host's memory of any view of the device's.
std::vector<float> download(Backend& backend, ConstMatrix matrix);

// Copies a list of numbers into `buffer`, and returns where the device has it.
const std::int32_t* upload(Backend& backend, std::span<const std::int32_t> list, Buffer& buffer);

}  // namespace gatework
