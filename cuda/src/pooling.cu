// A block takes 32 columns of one sequence, and cuts its positions into a segment for each warp.
#include "gatework/kernels/maths/pooling.hpp"
#include "kernels.hpp"
#include "warps.cuh"

namespace gatework::cuda {

constexpr int most_segments = 16;
using Reductions = float[most_segments][warp_lanes];

// One thread's column and positions.
struct Segment {
  Index sequence;
  Index length;  // of the sequence
  Column column;
  int number;
  int count;  // of the segments that are not empty, which come first
  Range positions;
  const Reductions& reductions;  // of each segment, for the block's columns
};

// With `reduces`, it first finds the sum or the maximum of each segment.
template <class Work>
__global__ void segments_kernel(Pooling job, bool reduces, Work work) {
  auto& reductions = *reinterpret_cast<Reductions*>(shared_memory);
  const Range all = maths::positions_of(job, blockIdx.x);
  const Index size = std::max<Index>(divide_up(all.size(), most_segments), 1);
  const Index begin = std::min(all.begin + threadIdx.y * size, all.end);
  const Segment own = {.sequence = blockIdx.x,
                       .length = all.size(),
                       .column = {static_cast<int>(blockIdx.y * warp_lanes + own_lane())},
                       .number = static_cast<int>(threadIdx.y),
                       .count = static_cast<int>(divide_up(all.size(), size)),
                       .positions = {begin, std::min(begin + size, all.end)},
                       .reductions = reductions};
  const bool has_column = own.column.number < job.x.columns;
  if (reduces && has_column && own.number < own.count) {
    reductions[own.number][own_lane()] = maths::reduce(job, own.positions, own.column);
  }
  __syncthreads();  // every segment is reduced
  if (has_column) work(own);
}

template <class Work>
void for_each_segment(Stream& stream, const Pooling& job, Index sequences, bool reduces,
                      Work work) {
  if (sequences == 0 || job.x.columns == 0) return;
  const dim3 blocks(sequences, divide_up(job.x.columns, warp_lanes));
  stream.launch<segments_kernel<Work>>({blocks, {warp_lanes, most_segments}, sizeof(Reductions)},
                                       job, reduces, work);
}

void pool(Stream& stream, const Pooling& job, Matrix y) {
  for_each_segment(stream, job, y.rows, true, [=] __device__(const Segment& own) {
    if (own.number > 0) return;
    if (own.length == 0) return own.column.store(y.row(own.sequence), 0);
    float result = own.reductions[0][own_lane()];
    for (int later = 1; later < own.count; ++later) {
      result = maths::combine(job.summary, result, own.reductions[later][own_lane()]);
    }
    own.column.store(y.row(own.sequence), maths::scale_for_length(job, own.length, result));
  });
}

// A maximum's gradient goes to the first segment that has it.
void pool_back(Stream& stream, const Pooling& job, ConstMatrix y, ConstMatrix dy, Matrix dx) {
  const bool is_maximum = job.summary == Summary::maximum;
  for_each_segment(stream, job, y.rows, is_maximum, [=] __device__(const Segment& own) {
    if (own.number >= own.count) return;
    const float result = own.column.load(y.row(own.sequence));
    float gradient =
        maths::scale_for_length(job, own.length, own.column.load(dy.row(own.sequence)));
    for (int earlier = 0; is_maximum && earlier < own.number; ++earlier) {
      if (own.reductions[earlier][own_lane()] == result) gradient = 0;
    }
    maths::reduce_back(job, own.positions, own.column, result, gradient, dx);
  });
}

}  // namespace gatework::cuda
