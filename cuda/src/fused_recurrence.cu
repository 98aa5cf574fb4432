// One launch runs all the steps of all the sequences, in both directions. A block loads one
// direction's weights, then takes whole sequences from a queue, longest first. So no block waits
// for another, and nothing is padded. In each step all its threads multiply, and then one thread
// for each hidden unit runs the cell.
#include <utility>

#include "gatework/kernels/maths/recurrent_step.hpp"
#include "kernels.hpp"
#include "resident_matrix.cuh"

namespace gatework::cuda {

template <int Size>
using Forward = ResidentMatrix<Size, false>;
template <int Size>
using Backward = ResidentMatrix<Size, true>;

// Recurrent dropout's factor is the same in all of a sequence's steps, so it is read once and taken
// out of the step's rows.
template <class Rows>
__device__ float take_mask(Rows& rows, Column unit) {
  const float factor = unit.number < rows.hidden ? maths::masked(1.0F, rows.mask, unit) : 0;
  rows.mask = nullptr;
  return factor;
}

// The rows of a step are not worked out afresh, but moved on from those of the step before. Where
// there is no matrix, its stride is 0, and so its row stays null.
template <int Size>
__device__ void run_sequence(const ForwardRecurrence& job, maths::Step step, Forward<Size>& weights,
                             float* h_prev) {
  const Column unit = {static_cast<int>(threadIdx.x)};
  const bool has_unit = unit.number < job.hidden;
  const Index onward = step.direction == 0 ? 1 : -1;
  int position = maths::locate(job, step).position;
  maths::ForwardRows rows = maths::rows_of(job, step);
  const float mask = take_mask(rows, unit);
  // With one output for the sequence, each step writes over the last one's.
  if (!job.all_steps) {
    rows.output = maths::direction_part(job.output, step.sequence, step.direction, rows.hidden);
  }
  maths::CellState<float> state = {0, 0};
  for (int left = step.length; left > 0; --left) {
    // What is asked for here arrives during the product: this step's x W + b, and the next's row.
    maths::Gates<float> a = {};
    if (has_unit) {
      a = maths::load_gates(unit, rows.projected, job.hidden);
      unit.store(h_prev, state.h);
    }
    if (left > 1) position += onward;
    const int source = job.row_of == nullptr ? position : job.row_of[position];
    weights.multiply();  // h_prev U
    if (has_unit) {
      a = a + maths::Gates<float>{weights.result(unit.number), weights.result(Size + unit.number),
                                  weights.result(2 * Size + unit.number),
                                  weights.result(3 * Size + unit.number)};
      state = maths::forward_step(rows, unit, maths::open_gates(a), state);
      state.h *= mask;
    }
    rows.projected = job.projected.row(source) + step.direction * 4 * rows.hidden;
    rows.output += job.all_steps ? onward * job.output.stride : 0;
    rows.gates += onward * job.tape.gates.stride;
    rows.h_prev += onward * job.tape.h_prev.stride;
    rows.c_prev += onward * job.tape.c_prev.stride;
  }
}

template <int Size>
__device__ void run_sequence(const BackwardRecurrence& job, maths::Step step,
                             Backward<Size>& weights, float* da_later) {
  const Column unit = {static_cast<int>(threadIdx.x)};
  const bool has_unit = unit.number < job.hidden;
  const Index onward = step.direction == 0 ? -1 : 1;
  step.time = step.length - 1;
  maths::BackwardRows rows = maths::rows_of(job, step);
  const float mask = take_mask(rows, unit);
  maths::CellGradient<float> later = {};
  for (int left = step.length; left > 0; --left) {
    maths::Recalled<float> recalled = {};
    if (has_unit) {
      recalled = maths::recall(rows, unit);
      maths::store_gates(unit, da_later, Size, later.a);
    }
    weights.multiply();  // dh = da_later U^T
    if (has_unit) {
      const float dh = mask * weights.result(unit.number);
      later = maths::backward_step(rows, unit, recalled, maths::CellState<float>{dh, later.c_prev});
    }
    rows.d_output = job.all_steps ? rows.d_output + onward * job.d_output.stride : nullptr;
    rows.gates += onward * job.tape.gates.stride;
    rows.c_prev += onward * job.tape.c_prev.stride;
  }
}

template <class Weights>
struct BlockMemory {
  Weights::Shared matrix;
  int next_slot;
};

// blockIdx.y is the direction. `taken` counts, for each, the slots that were drawn from the queue.
// A block draws once after each of the `slots` that are not empty, which brings it round to zero.
template <class Weights, class Job>
__global__ void __launch_bounds__(block_threads, Weights::size <= 64 ? 2 : 1)
    fused_kernel(const __grid_constant__ Job job, const float4* packed, int slots,
                 unsigned* taken) {
  auto& shared = *reinterpret_cast<BlockMemory<Weights>*>(shared_memory);
  Weights weights(packed + blockIdx.y * Weights::tile_quads * block_threads, shared.matrix);
  // The padding stays zero throughout. Each element is cleared by the thread that will write it.
  for (int at = threadIdx.x; threadIdx.x < Weights::size && at < Weights::inputs;
       at += Weights::size) {
    shared.matrix.input[at] = 0;
  }

  for (int slot = blockIdx.x; slot < slots; slot = shared.next_slot) {
    run_sequence(job, maths::step_of(job, slot, blockIdx.y, 0), weights, shared.matrix.input);
    if (threadIdx.x == 0) shared.next_slot = gridDim.x + atomicInc(taken + blockIdx.y, slots - 1);
    __syncthreads();  // the next slot is written
  }
}

// Puts the weights in the order in which a ResidentMatrix loads them, once after each update. The
// same launch packs them for the backward pass, if one is to follow.
void pack(Stream& stream, const Recurrence& job, int size) {
  const int floats = 4 * size * size;
  const auto room_if_stale = [&](PackedCopy& copy) {
    auto* room = copy.buffer.reserve<float>(job.directions * floats);
    return std::exchange(copy.fresh, true) ? nullptr : room;
  };
  float* forward = room_if_stale(*job.weights.for_forward);
  float* backward =
      job.tape.gates.data == nullptr ? nullptr : room_if_stale(*job.weights.for_backward);
  if (forward == nullptr && backward == nullptr) return;
  const ConstMatrix u = job.weights.values;
  const int hidden = job.hidden;
  for_each_element(stream, job.directions, floats, [=] __device__(Index direction, Column at) {
    const auto weight = [&](bool transposed) {
      const int quad = at.number / 4;
      const auto [input, output] = TileLayout{size, transposed}.element(
          quad % block_threads, quad / block_threads * 4 + at.number % 4);
      const int from = transposed ? output : input;
      const int to = transposed ? input : output;
      const bool is_padding = from >= hidden || to % size >= hidden;
      return is_padding ? 0 : u.row(direction * hidden + from)[to / size * hidden + to % size];
    };
    if (forward != nullptr) at.store(forward + direction * floats, weight(false));
    if (backward != nullptr) at.store(backward + direction * floats, weight(true));
  });
}

namespace {

template <class Weights, class Job>
void launch(Stream& stream, const Job& job, PackedCopy& copy) {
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
  const unsigned blocks =
      std::clamp(blocks_each * stream.card().multiprocessors / job.directions, 1, slots);
  pack(stream, job, Weights::size);
  const float4* packed =
      copy.buffer.reserve<float4>(directions * Weights::tile_quads * block_threads);
  stream.launch<fused_kernel<Weights, Job>>({{blocks, directions}, block_threads, shared_bytes},
                                            job, packed, slots, stream.counters(directions));
}

template <bool Transposed, class Job>
void launch_smallest(Stream& stream, const Job& job, PackedCopy& copy) {
  if (job.hidden <= 32) return launch<ResidentMatrix<32, Transposed>>(stream, job, copy);
  if (job.hidden <= 64) return launch<ResidentMatrix<64, Transposed>>(stream, job, copy);
  if (job.hidden <= 96) return launch<ResidentMatrix<96, Transposed>>(stream, job, copy);
  launch<ResidentMatrix<128, Transposed>>(stream, job, copy);
}

}  // namespace

bool can_fuse(const Card& card, int hidden) {
  constexpr std::size_t needed =
      std::max(sizeof(BlockMemory<Forward<128>>), sizeof(BlockMemory<Backward<128>>));
  return hidden <= 96 || (hidden <= 128 && needed <= card.shared_bytes);
}

void run_fused(Stream& stream, const ForwardRecurrence& job) {
  launch_smallest<false>(stream, job, *job.weights.for_forward);
}

void run_fused(Stream& stream, const BackwardRecurrence& job) {
  launch_smallest<true>(stream, job, *job.weights.for_backward);
}

}  // namespace gatework::cuda
