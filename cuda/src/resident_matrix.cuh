// One direction's recurrent weights, held on one multiprocessor for a whole launch: in its
// threads' registers, and what does not fit there in shared memory. A step then multiplies a
// vector by them without reading main memory.
#pragma once

#include "elements.cuh"

namespace gatework::cuda {

constexpr int block_threads = 256;

// For a hidden size of at most `Size`, padded with zeros. `Transposed` is for the backward pass.
// Each thread has a patch of the matrix: a slice of its rows, and every `groups`-th column.
template <int Size, bool Transposed>
class ResidentMatrix {
 public:
  static constexpr int size = Size;
  static constexpr int inputs = Transposed ? 4 * Size : Size;
  static constexpr int outputs = Transposed ? Size : 4 * Size;
  static constexpr int patch_rows = Size / 4;
  static constexpr int patch_columns = Size / 16;
  static constexpr int patch_quads = patch_rows * patch_columns / 4;
  static constexpr int groups = outputs / patch_columns;
  static constexpr int slices = inputs / patch_rows;
  static_assert(groups * slices == block_threads);

  // A thread has 255 registers, and needs the rest for sums and the cell.
  static constexpr int register_quads = std::min(patch_quads, 52);
  static constexpr int shared_quads = patch_quads - register_quads;

  struct Shared {
    float4 weights[std::max(shared_quads, 1)][block_threads];
    alignas(16) float input[inputs];
    float sums[slices][outputs + 16];  // the padding puts two slices in different banks
  };

  // Where the `index`-th weight of a thread's patch is in the padded matrix.
  struct Element {
    int input;
    int output;
  };
  GATEWORK_INLINE static Element element(int thread, int index) {
    return {thread / groups * patch_rows + index / patch_columns,
            thread % groups + index % patch_columns * groups};
  }

  // `packed` has the first four weights of each thread's patch, then the next four, and so on.
  __device__ ResidentMatrix(const float4* packed, Shared& shared) : shared_(shared) {
    GATEWORK_UNROLL(64)
    for (int quad = 0; quad < register_quads; ++quad) {
      registers_[quad] = packed[quad * block_threads + threadIdx.x];
    }
    for (int quad = 0; quad < shared_quads; ++quad) {
      shared.weights[quad][threadIdx.x] =
          packed[(register_quads + quad) * block_threads + threadIdx.x];
    }
  }

  // Multiplies shared.input by the matrix. All the block's threads must call it.
  __device__ void multiply() {
    __syncthreads();  // the input is written, and the last sums are read
    const Element corner = element(threadIdx.x, 0);
    const auto* input = reinterpret_cast<const float4*>(shared_.input + corner.input);
    float sums[patch_columns] = {};
    float4 four_inputs = {};
    GATEWORK_UNROLL(64)
    for (int quad = 0; quad < patch_quads; ++quad) {
      if (quad % patch_columns == 0) four_inputs = input[quad / patch_columns];
      const float4 weights = quad < register_quads
                                 ? registers_[quad]
                                 : shared_.weights[quad - register_quads][threadIdx.x];
      GATEWORK_UNROLL(4)
      for (int part = 0; part < 4; ++part) {
        const int index = 4 * quad + part;
        float& sum = sums[index % patch_columns];
        sum = fmaf(part_of(four_inputs, index / patch_columns % 4), part_of(weights, part), sum);
      }
    }
    GATEWORK_UNROLL(8)
    for (int column = 0; column < patch_columns; ++column) {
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
  GATEWORK_INLINE static float part_of(float4 quad, int part) {
    return part < 2 ? (part == 0 ? quad.x : quad.y) : (part == 2 ? quad.z : quad.w);
  }

  float4 registers_[register_quads];
  Shared& shared_;
};

}  // namespace gatework::cuda
