// A device's memory: owning some, and moving data to and from it.
#pragma once

#include <cstddef>

#include "gatework/kernels/view.hpp"

namespace gatework {

// Where a Buffer gets its bytes. Every Backend is one.
class Memory {
 public:
  virtual ~Memory();
  // Aligned to a cache line and not initialised. Throws if the device does not have that much.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* data, std::size_t bytes) noexcept = 0;
  // The host's memory may be reused as soon as these return.
  virtual void upload(const void* host, std::size_t bytes, void* device) = 0;
  virtual void upload(ConstMatrix host, Matrix device) = 0;
  virtual void download(ConstMatrix device, Matrix host) = 0;
  virtual void synchronise() = 0;
  virtual void zero(Matrix matrix) = 0;
};

// Move-only, and it never shrinks, so that a loop stops allocating once it has met its largest
// batch. The Memory must outlive it.
class Buffer {
 public:
  explicit Buffer(Memory& memory);
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  // Returns room for at least `bytes`. The contents are lost if it has to grow.
  void* reserve(std::size_t bytes);
  template <class T>
  [[gnu::always_inline]] T* reserve(Index count) {
    return static_cast<T*>(reserve(count * sizeof(T)));
  }
  // Returns room for a matrix whose rows are spaced to suit caches and vector loads. A
  // kernel may read a whole register's worth from any element, so there is slack at the end.
  Matrix reserve_matrix(Index rows, Index columns);

 private:
  Memory* memory_;
  void* data_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace gatework
