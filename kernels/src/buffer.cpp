#include "gatework/kernels/buffer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {

Memory::~Memory() = default;

Buffer::Buffer(Memory& memory) : memory_(&memory) {}

Buffer::Buffer(Buffer&& other) noexcept : memory_(other.memory_) { *this = std::move(other); }

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(memory_, other.memory_);
  std::swap(data_, other.data_);
  std::swap(capacity_, other.capacity_);
  return *this;
}

Buffer::~Buffer() {
  if (data_ != nullptr) memory_->release(data_, capacity_);
}

void* Buffer::reserve(std::size_t bytes) {
  if (data_ != nullptr && bytes <= capacity_) return data_;
  // What has grown once will grow again: batches differ in size.
  const std::size_t capacity = std::max<std::size_t>(data_ == nullptr ? bytes : bytes / 4 * 5, 64);
  if (Phase* phase = Profiler::current_phase()) phase->bytes += capacity - capacity_;
  *this = Buffer(*memory_);
  data_ = memory_->allocate(capacity);
  capacity_ = capacity;
  return data_;
}

Matrix Buffer::reserve_matrix(Index rows, Index columns) {
  constexpr Index line = 16;  // floats in a cache line
  Index stride = columns < line ? columns : divide_up(columns, line) * line;
  // Rows a multiple of 1 KiB apart would all compete for a few of the cache's sets.
  if (stride % 256 == 0) stride += line;
  if (rows > (Index{1} << 56) / std::max<Index>(stride, 1)) {
    throw Error(fmt::format("a matrix of {} x {} would not fit in any memory", rows, columns));
  }
  return {reserve<float>(rows * stride + line), rows, columns, stride};
}

}  // namespace gatework
