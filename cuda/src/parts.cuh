// One launch over the elements of several matrices, such as all of a network's parameters. Each
// matrix is a part, with warps of its own.
#pragma once

#include <span>

#include "warps.cuh"

namespace gatework::cuda {

struct Extent {
  Index rows;
  Index columns;
};

// It travels as a kernel's argument, of which there may be 4 KiB.
template <class Part>
struct PartList {
  static constexpr int capacity = 16;

  int count = 0;
  int warps = 0;
  Part parts[capacity];
  Extent extents[capacity];
  Range warps_of[capacity];
};

// Moves as many parts from `left` to a list as it holds. Each gets from 1 to `most_warps` warps.
template <class Part, class ExtentOf>
PartList<Part> take_parts(std::span<const Part>& left, ExtentOf extent_of,
                          Index most_warps = 1 << 15) {
  constexpr Index each_warp = 4 * warp_lanes;
  PartList<Part> list = {};
  for (; list.count < list.capacity && !left.empty(); ++list.count, left = left.subspan(1)) {
    const Extent extent = extent_of(left.front());
    const Index warps =
        std::clamp<Index>(divide_up(extent.rows * extent.columns, each_warp), 1, most_warps);
    list.parts[list.count] = left.front();
    list.extents[list.count] = extent;
    list.warps_of[list.count] = {list.warps, list.warps + warps};
    list.warps += warps;
  }
  return list;
}

// The elements of a part that fall to one thread.
struct OwnElements {
  Extent extent;
  Range warps;  // that share the part

  // Calls visit(row, column).
  template <class Visit>
  __device__ void each(Visit visit) const {
    const Index first = (own_warp() - warps.begin) * warp_lanes + own_lane();
    for (Index at = first; at < extent.rows * extent.columns; at += warps.size() * warp_lanes) {
      visit(at / extent.columns, Column{static_cast<int>(at % extent.columns)});
    }
  }
};

template <class Part, class Work>
__global__ void parts_kernel(const __grid_constant__ PartList<Part> list, Work work) {
  if (own_warp() >= list.warps) return;
  int part = 0;
  while (own_warp() >= list.warps_of[part].end) ++part;
  work(list.parts[part], OwnElements{list.extents[part], list.warps_of[part]});
}

// Calls work(part, own elements) on the device, on all the lanes of each of the list's warps.
template <class Part, class Work>
void for_each_part(Stream& stream, const PartList<Part>& list, Work work) {
  stream.launch<parts_kernel<Part, Work>>(launch_of_warps(list.warps), list, work);
}

}  // namespace gatework::cuda
