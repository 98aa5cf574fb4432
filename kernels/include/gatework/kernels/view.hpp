// Non-owning views of a device's memory, which is all that kernels ever see.
#pragma once

#include <cstdint>
#include <type_traits>

// Marks code that every back end compiles for itself. It is always inlined, so the linker never
// has a choice between copies built for different instruction sets.
#ifdef __CUDACC__
#define GATEWORK_INLINE __host__ __device__ __forceinline__
#else
#define GATEWORK_INLINE [[gnu::always_inline]] inline
#endif

namespace gatework {

using Index = std::int64_t;

GATEWORK_INLINE constexpr Index divide_up(Index count, Index size) {
  return (count + size - 1) / size;
}

// From `begin` up to but not including `end`.
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] GATEWORK_INLINE Index size() const { return end - begin; }
  // One of `parts` pieces whose sizes differ by at most one.
  [[nodiscard]] GATEWORK_INLINE Range part(Index index, Index parts) const {
    return {begin + size() * index / parts, begin + size() * (index + 1) / parts};
  }
};

// A row-major matrix whose rows start `stride` elements apart. Without `data` it stands for
// "none", where an argument is optional.
template <class T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index stride = 0;

  [[nodiscard]] GATEWORK_INLINE T* row(Index index) const { return data + index * stride; }
  [[nodiscard]] GATEWORK_INLINE MatrixView row_range(Index first, Index count) const {
    return {row(first), count, columns, stride};
  }
  [[nodiscard]] GATEWORK_INLINE MatrixView column_range(Index first, Index count) const {
    return {data + first, rows, count, stride};
  }
  template <class Const>
    requires std::is_same_v<Const, const T>
  GATEWORK_INLINE operator MatrixView<Const>() const {
    return {data, rows, columns, stride};
  }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

}  // namespace gatework
