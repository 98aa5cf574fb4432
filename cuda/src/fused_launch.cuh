// The host's side of fused_kernel.cuh: packs the weights, and sizes the launch.
#pragma once

#include <utility>

#include "fused_kernel.cuh"

namespace gatework::cuda {

template <class Weights>
Weights::Stored* room_for(const Recurrence& job, PackedCopy& copy) {
  return copy.buffer.reserve<typename Weights::Stored>(job.directions * 4 * Weights::size *
                                                       Weights::size);
}

// Puts the weights in the order in which a matrix loads them, once after each update. The same
// launch packs them for the backward pass, if one is to follow.
template <class Forward, class Backward>
void pack(Stream& stream, const Recurrence& job) {
  const auto room_if_stale = [&](PackedCopy& copy) {
    const bool was_fresh = std::exchange(copy.fresh, true);
    const bool is_same = std::exchange(copy.precision, Forward::precision) == Forward::precision;
    return was_fresh && is_same ? nullptr : room_for<Forward>(job, copy);
  };
  auto* forward = room_if_stale(*job.weights.for_forward);
  auto* backward =
      job.tape.gates.data == nullptr ? nullptr : room_if_stale(*job.weights.for_backward);
  if (forward == nullptr && backward == nullptr) return;
  constexpr int size = Forward::size;
  constexpr int count = 4 * size * size;
  const ConstMatrix u = job.weights.values;
  const int hidden = job.hidden;
  for_each_element(stream, job.directions, count, [=] __device__(Index direction, Column at) {
    const auto weight = [&](int from, int to) {
      const bool is_padding = from >= hidden || to % size >= hidden;
      return is_padding ? 0 : u.row(direction * hidden + from)[to / size * hidden + to % size];
    };
    const Index place = direction * count + at.number;
    if (forward != nullptr) {
      const MatrixElement element = Forward::element(at.number);
      forward[place] = Forward::stored(weight(element.input, element.output));
    }
    if (backward != nullptr) {
      const MatrixElement element = Backward::element(at.number);
      backward[place] = Backward::stored(weight(element.output, element.input));
    }
  });
}

template <template <int, bool> class Matrix, int Size, class Job>
void launch_fused(Stream& stream, const Job& job, Buffer& scratch) {
  constexpr bool is_backward = std::is_same_v<Job, LstmBackward>;
  using Weights = Matrix<Size, is_backward>;
  const auto kernel = fused_kernel<Weights, Job>;
  constexpr int shared_bytes = sizeof(BlockMemory<Weights>);
  int blocks_each = 0;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        "reserve shared memory");
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, block_threads,
                                                      shared_bytes),
        "size a launch");
  const std::int32_t* lengths = job.sequences.lengths;
  const int slots = std::find(lengths, lengths + job.sequences.count, 0) - lengths;
  const unsigned directions = job.directions;
  const int room = blocks_each * stream.card().multiprocessors / (job.directions * Weights::blocks);
  const unsigned teams = std::clamp<int>(room, 1, divide_up(slots, Weights::sequences));

  pack<Matrix<Size, false>, Matrix<Size, true>>(stream, job);
  PackedCopy& copy = is_backward ? *job.weights.for_backward : *job.weights.for_forward;
  FusedLaunch<Weights> launch = {room_for<Weights>(job, copy), slots, stream.counters(directions)};
  if constexpr (Weights::blocks > 1) {
    using Memory = Weights::Team::Memory;
    const Index count = Index{teams} * directions;
    launch.teams = scratch.reserve<Memory>(count);
    stream.zero(bytes_of(MatrixView<Memory>{launch.teams, 1, count, count}));
  }
  stream.launch<fused_kernel<Weights, Job>>({.blocks = {teams * Weights::blocks, directions},
                                             .threads = block_threads,
                                             .shared_bytes = shared_bytes,
                                             .all_at_once = Weights::blocks > 1},
                                            job, launch);
}

// With the first of the sizes that is large enough.
template <template <int, bool> class Matrix, int Size, int... Larger, class Job>
void launch_smallest(Stream& stream, const Job& job, Buffer& scratch) {
  if constexpr (sizeof...(Larger) > 0) {
    if (job.hidden > Size) return launch_smallest<Matrix, Larger...>(stream, job, scratch);
  }
  launch_fused<Matrix, Size>(stream, job, scratch);
}

}  // namespace gatework::cuda
