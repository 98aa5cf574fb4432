// Kernels in which the 32 threads of a warp, its lanes, work together on each item.
#pragma once

#include "elements.cuh"

namespace gatework::cuda {

constexpr int warp_lanes = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;

// These hold in kernels whose blocks are a warp across.
__device__ inline int own_lane() { return threadIdx.x; }
__device__ inline int own_warp() { return blockIdx.x * blockDim.y + threadIdx.y; }

inline Launch launch_of_warps(Index warps) {
  constexpr unsigned each_block = block_threads / warp_lanes;
  return {.blocks = static_cast<unsigned>(divide_up(warps, each_block)),
          .threads = {warp_lanes, each_block}};
}

// The sum over the lanes that are a multiple of `apart` from this one, in a fixed order. All the
// warp's lanes must call it.
__device__ inline float sum_across_lanes(float value, int apart = 1) {
  for (int distance = warp_lanes / 2; distance >= apart; distance /= 2) {
    value += __shfl_xor_sync(all_lanes, value, distance);
  }
  return value;
}

// The `Row` of maths/row.hpp: the lanes take its columns in turn.
struct WarpRow {
  using Value = float;

  template <class Visit>
  __device__ static void each(Index width, Visit visit) {
    for (int column = own_lane(); column < width; column += warp_lanes) visit(Column{column});
  }
  __device__ static float sum(float value) { return sum_across_lanes(value); }
};

template <class Work>
__global__ void warps_kernel(Index items, Work work) {
  for (Index item = own_warp(); item < items; item += gridDim.x * blockDim.y) work(item);
}

// Calls work(item) on the device, on all the lanes of a warp.
template <class Work>
void for_each_by_warp(Stream& stream, Index items, Work work) {
  if (items == 0) return;
  const Index warps = std::min(items, Index{256} * stream.card().multiprocessors);
  stream.launch<warps_kernel<Work>>(launch_of_warps(warps), items, work);
}

}  // namespace gatework::cuda
