// Kernels in which each thread works on its own elements of a matrix.
#pragma once

#include <algorithm>
#include <bit>

#include "stream.hpp"

// The emulation has no registers to keep arrays in, and leaves loops to its compiler.
#ifdef __CUDACC__
#define GATEWORK_PRAGMA(text) _Pragma(#text)
#define GATEWORK_UNROLL(times) GATEWORK_PRAGMA(unroll times)
#else
#define GATEWORK_UNROLL(times)
#endif

namespace gatework::cuda {

// A block's own memory, of the size that its launch asked for.
extern __shared__ float4 shared_memory[];

// The `Lanes` of maths/recurrent_step.hpp, on a GPU: one column.
struct Column {
  using Value = float;
  int number;

  [[nodiscard]] GATEWORK_INLINE float load(const float* row) const { return row[number]; }
  GATEWORK_INLINE void store(float* row, float value) const { row[number] = value; }
};

// The `Row` of maths/row.hpp: one thread takes all of it.
struct WholeRow {
  using Value = float;

  template <class Visit>
  GATEWORK_INLINE static void each(Index width, Visit visit) {
    for (int column = 0; column < width; ++column) visit(Column{column});
  }
  GATEWORK_INLINE static float sum(float value) { return value; }
};

// By bisection: the last of `count` runs that starts at or before the row.
GATEWORK_INLINE Index find_run(const std::int32_t* offsets, Index count, Index row) {
  Range runs = {0, count};
  while (runs.size() > 1) {
    const Index middle = runs.begin + runs.size() / 2;
    (offsets[middle] <= row ? runs.begin : runs.end) = middle;
  }
  return runs.begin;
}

template <class Work>
__global__ void elements_kernel(Index rows, int columns, Work work) {
  const int column = blockIdx.y * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  for (Index row = blockIdx.x * blockDim.y + threadIdx.y; row < rows;
       row += gridDim.x * blockDim.y) {
    work(row, Column{column});
  }
}

// Calls work(row, column) on the device. Neighbouring threads take neighbouring columns.
template <class Work>
void for_each_element(Stream& stream, Index rows, Index columns, Work work) {
  if (rows == 0 || columns == 0) return;
  const unsigned width = std::bit_ceil<unsigned>(std::min<Index>(columns, block_threads));
  const unsigned height = block_threads / width;
  const unsigned across = divide_up(columns, width);
  // A few times what the card holds at once, so that uneven rows even out.
  const Index most_down = divide_up(32 * stream.card().multiprocessors, across);
  const unsigned down = std::min(divide_up(rows, height), most_down);
  stream.launch<elements_kernel<Work>>({.blocks = {down, across}, .threads = {width, height}}, rows,
                                       static_cast<int>(columns), work);
}

}  // namespace gatework::cuda
