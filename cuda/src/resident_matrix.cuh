// One direction's recurrent weights, held on one multiprocessor for a whole launch: in its
// threads' registers, and what does not fit there in shared memory. A step then multiplies a
// vector by them without reading main memory.
#pragma once

#include "elements.cuh"

namespace gatework::cuda {

// How a matrix for a hidden size of at most `size`, padded with zeros, is shared out. Each thread
// has a tile of it: a slice of its rows, and every `groups`-th column.
struct TileLayout {
  int size;
  int gates;
  bool transposed;  // for the backward pass

  [[nodiscard]] GATEWORK_INLINE constexpr int inputs() const {
    return transposed ? gates * size : size;
  }
  [[nodiscard]] GATEWORK_INLINE constexpr int outputs() const {
    return transposed ? size : gates * size;
  }
  // So that a tile has whole columns, and its rows come in fours.
  [[nodiscard]] GATEWORK_INLINE constexpr int groups() const {
    if (gates != 4) return 32;
    return transposed ? 16 : 64;
  }
  [[nodiscard]] GATEWORK_INLINE constexpr int rows() const {
    return inputs() * groups() / block_threads;
  }
  [[nodiscard]] GATEWORK_INLINE constexpr int columns() const { return outputs() / groups(); }

  // Where the `index`-th weight of a thread's tile is in the padded matrix.
  struct Element {
    int input;
    int output;
  };
  [[nodiscard]] GATEWORK_INLINE Element element(int thread, int index) const {
    return {thread / groups() * rows() + index / columns(),
            thread % groups() + index % columns() * groups()};
  }
};

template <class Cell, int Size, bool Transposed>
class ResidentMatrix {
 public:
  static constexpr int size = Size;
  static constexpr int outputs = TileLayout{Size, Cell::gates, Transposed}.outputs();
  static constexpr int inputs = TileLayout{Size, Cell::gates, Transposed}.inputs();
  static constexpr int tile_columns = TileLayout{Size, Cell::gates, Transposed}.columns();
  static constexpr int tile_quads = inputs * outputs / block_threads / 4;
  static constexpr int groups = TileLayout{Size, Cell::gates, Transposed}.groups();
  static constexpr int slices = block_threads / groups;
  static_assert(groups * tile_columns == outputs && Size % 32 == 0);

  // A thread has 255 registers, and needs the rest for sums and the cell.
  static constexpr int register_quads = std::min(tile_quads, 52);
  static constexpr int shared_quads = tile_quads - register_quads;

  struct Shared {
    float4 weights[std::max(shared_quads, 1)][block_threads];
    alignas(16) float input[inputs];
    float sums[slices][outputs + 16];  // the padding puts two slices in different banks
  };

  // `packed` has the first four weights of each thread's tile, then the next four, and so on.
  __device__ ResidentMatrix(const float4* packed, Shared& shared) : shared_(shared) {
    GATEWORK_UNROLL(64)
    for (int quad = 0; quad < tile_quads; ++quad) {
      home_of(quad) = packed[quad * block_threads + threadIdx.x];
    }
  }

  // Multiplies shared.input by the matrix. All the block's threads must call it.
  __device__ void multiply() {
    __syncthreads();  // the input is written, and the last sums are read
    const TileLayout::Element corner =
        TileLayout{Size, Cell::gates, Transposed}.element(threadIdx.x, 0);
    const auto* input = reinterpret_cast<const float4*>(shared_.input + corner.input);
    float sums[tile_columns] = {};
    float4 four_inputs = {};
    GATEWORK_UNROLL(64)
    for (int quad = 0; quad < tile_quads; ++quad) {
      if (quad % tile_columns == 0) four_inputs = input[quad / tile_columns];
      const float4 weights = home_of(quad);
      GATEWORK_UNROLL(4)
      for (int part = 0; part < 4; ++part) {
        const int index = 4 * quad + part;
        float& sum = sums[index % tile_columns];
        sum = fmaf(part_of(four_inputs, index / tile_columns % 4), part_of(weights, part), sum);
      }
    }
    GATEWORK_UNROLL(16)
    for (int column = 0; column < tile_columns; ++column) {
      shared_.sums[threadIdx.x / groups][corner.output + column * groups] = sums[column];
    }
    __syncthreads();  // the sums are written, and the input is read
  }

  // One element of the last product.
  [[nodiscard]] __device__ float result(int output) const {
    float sum = shared_.sums[0][output];
    GATEWORK_UNROLL(16)
    for (int slice = 1; slice < slices; ++slice) sum += shared_.sums[slice][output];
    return sum;
  }

 private:
  // The quads in shared memory are spread evenly among the others, so that each is fetched while
  // the multiply-adds before it run. In one run, they would be asked for faster than they can come.
  __device__ __forceinline__ float4& home_of(int quad) {
    const int shared_before = quad * shared_quads / tile_quads;
    const bool is_shared = (quad + 1) * shared_quads / tile_quads > shared_before;
    if (is_shared) return shared_.weights[shared_before][threadIdx.x];
    return registers_[quad - shared_before];
  }

  GATEWORK_INLINE static float part_of(float4 quad, int part) {
    return part < 2 ? (part == 0 ? quad.x : quad.y) : (part == 2 ? quad.z : quad.w);
  }

  float4 registers_[register_quads];
  Shared& shared_;
};

}  // namespace gatework::cuda
