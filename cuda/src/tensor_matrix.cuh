// One direction's recurrent weights in 16 bits, held in registers for a whole launch and multiplied
// on tensor cores. A block holds up to 128 KiB, so hidden sizes 256 and 512 take teams of 4 and 16.
//
// The forward pass uses fp16, since h is at most about 1. The backward pass uses bfloat16, which
// has fp32's range, so that a vanishing gradient needs no scale. Sums are in fp32.
#pragma once

#include "block_team.cuh"
#include "gatework/kernels/maths/activation.hpp"
#include "warps.cuh"

namespace gatework::cuda {

// fused_kernel.cuh describes the members.
template <int Size, bool Transposed>
class TensorMatrix {
 public:
  static constexpr Precision precision = Precision::mixed;
  static constexpr maths::Fit fit = maths::Fit::coarse;
  static constexpr int size = Size;
  static constexpr int blocks = std::max(1, Size* Size / (128 * 128));
  static constexpr int units = Size / blocks;
  static constexpr int sequences = blocks == 1 ? 2 : block_threads / units;
  static constexpr Half format = Transposed ? Half::bf16 : Half::fp16;
  using Stored = std::uint16_t;

  // Each warp has a patch of the block's weights: some tiles of 16 outputs, and a slice of inputs.
  static constexpr int inputs = Transposed ? 4 * Size : Size;
  static constexpr int outputs = Transposed ? units : 4 * units;
  static constexpr int warps = block_threads / warp_lanes;
  static constexpr int slices = std::clamp(inputs / std::min(Size, 128), 1, warps);
  static constexpr int groups = warps / slices;
  static constexpr int tiles = outputs / 16 / groups;
  static constexpr int depth = inputs / slices;
  static constexpr int fragments = tiles * depth / 16;
  static_assert(depth % 32 == 0 && tiles * 16 * groups == outputs && sequences <= 8);

  // One block may write the next inputs while another still reads the last, so a team has two sets.
  // The padding puts neighbouring sequences in different banks.
  struct Inputs {
    alignas(16) Stored values[std::min(blocks, 2)][sequences][inputs + 32];
  };
  using Team = BlockTeam<blocks, Inputs>;

  struct Shared {
    float4 sums[slices][outputs / 16][sequences / 2][8];  // as `multiply_tile` leaves them
  };

  __device__ static Stored stored(float weight) { return round_to<format>(weight); }

  // The order of a sum's terms is free. This one lets a lane read eight inputs in one load.
  __device__ static MatrixElement element(int index) {
    const int half = index % 8;
    const int thread = index / 8 % block_threads;
    const int fragment = index / 8 / block_threads % fragments;
    const int rank = index / 8 / block_threads / fragments;
    const int warp = thread / warp_lanes;
    const int lane = thread % warp_lanes;
    const int step = fragment / tiles;
    const int output =
        (warp % groups * tiles + fragment % tiles) * 16 + lane / 4 + half / 2 % 2 * 8;
    const int of_eight = step % 2 * 4 + half / 4 * 2 + half % 2;
    return {.input = warp / groups * depth + step / 2 * 32 + lane % 4 * 8 + of_eight,
            .output = output / units * Size + rank * units + output % units};
  }

  __device__ TensorMatrix(const Stored* packed, Shared& shared, Team& team)
      : shared_(shared), team_(team) {
    const auto* own = reinterpret_cast<const uint4*>(packed) + threadIdx.x;
    GATEWORK_UNROLL(32)
    for (int at = 0; at < fragments; ++at) {
      registers_[at] = own[(Team::rank() * fragments + at) * block_threads];
    }
  }

  __device__ void put(int sequence, int input, float value) {
    team_.memory().inputs.values[set_][sequence][input] = round_to<format>(value);
  }

  // A tile has columns for eight sequences. With fewer, they repeat.
  __device__ void multiply() {
    const int warp = threadIdx.x / warp_lanes;
    const int lane = threadIdx.x % warp_lanes;
    const Stored* column = team_.memory().inputs.values[set_][lane / 4 % sequences];
    const auto* slice = reinterpret_cast<const uint4*>(column + warp / groups * depth);
    uint4 eights[depth / 32];
    GATEWORK_UNROLL(8)
    for (int at = 0; at < depth / 32; ++at) eights[at] = slice[4 * at + lane % 4];

    float4 sums[tiles] = {};
    GATEWORK_UNROLL(32)
    for (int at = 0; at < fragments; ++at) {
      const uint4 eight = eights[at / tiles / 2];
      const uint2 four = at / tiles % 2 == 0 ? uint2{eight.x, eight.y} : uint2{eight.z, eight.w};
      multiply_tile<format>(registers_[at], four, sums[at % tiles]);
    }
    GATEWORK_UNROLL(4)
    for (int tile = 0; tile < tiles && lane % 4 < sequences / 2; ++tile) {
      shared_.sums[warp / groups][warp % groups * tiles + tile][lane % 4][lane / 4] = sums[tile];
    }
    if constexpr (blocks > 1) set_ ^= 1;
  }

  [[nodiscard]] __device__ float result(int sequence, int output) const {
    float sum = 0;
    GATEWORK_UNROLL(8)
    for (int slice = 0; slice < slices; ++slice) {
      const float4& four = shared_.sums[slice][output / 16][sequence / 2][output % 8];
      const float term = reinterpret_cast<const float*>(&four)[output / 8 % 2 * 2 + sequence % 2];
      sum = slice == 0 ? term : sum + term;
    }
    return sum;
  }

 private:
  uint4 registers_[fragments];
  Shared& shared_;
  Team& team_;
  int set_ = 0;
};

}  // namespace gatework::cuda
