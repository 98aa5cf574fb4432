// One launch runs all the steps of all the sequences, in both directions. A block loads one
// direction's weights, then takes whole sequences from a queue, longest first. So no block waits
// for another, and nothing is padded. In each step all its threads multiply, and then one thread
// for each hidden unit runs the cell.
#include <utility>

#include "gatework/kernels/maths/recurrent_step.hpp"
#include "kernels.hpp"
#include "resident_matrix.cuh"

namespace gatework::cuda {

template <class Cell, int Size>
using Forward = ResidentMatrix<Cell, Size, false>;
template <class Cell, int Size>
using Backward = ResidentMatrix<Cell, Size, true>;

// One unit's element of a matrix that has a row for each sequence. Without one, it is null.
template <class T>
__device__ T* own_element(const Recurrence& job, MatrixView<T> matrix, maths::Step step) {
  T* row = maths::direction_part(matrix, step.sequence, step.direction, job.hidden);
  return row == nullptr || static_cast<int>(threadIdx.x) >= job.hidden ? nullptr
                                                                       : row + threadIdx.x;
}

template <class T>
__device__ float read_or(T* element, float otherwise) {
  return element == nullptr ? otherwise : *element;
}

__device__ inline maths::CellState<float> take_state(const Recurrence& job, maths::Step step) {
  return {read_or(own_element(job, job.state.h, step), 0),
          read_or(own_element(job, job.state.c, step), 0)};
}

__device__ inline void give_back_state(const Recurrence& job, maths::Step step,
                                       maths::CellState<float> state) {
  if (float* h = own_element(job, job.state.h, step)) *h = state.h;
  if (float* c = own_element(job, job.state.c, step)) *c = state.c;
}

// The rows of a step are not worked out afresh, but moved on from those of the step before. Where
// there is no matrix, its stride is 0, and so its row stays null.
template <class Cell>
__device__ void move_on(maths::TapeRows<>& rows, const Tape& tape, Index onward) {
  rows.gates += onward * tape.gates.stride;
  rows.h_prev += onward * tape.h_prev.stride;
  if (Cell::carries) rows.c_prev += onward * tape.c_prev.stride;
  if (Cell::has_reset) rows.reset_input += onward * tape.reset_input.stride;
}

// Recurrent dropout's factor is the same in all of a sequence's steps, so both passes read it once
// and take it out of the step's rows.
template <class Cell, int Size>
__device__ void run_sequence(const ForwardRecurrence& job, maths::Step step,
                             Forward<Cell, Size>& weights, float* h_prev) {
  using Gates = maths::Gates<float, Cell::gates>;
  const Column unit = {static_cast<int>(threadIdx.x)};
  const bool has_unit = unit.number < job.hidden;
  const Index onward = step.direction == 0 ? 1 : -1;
  int position = maths::locate(job, step).position;
  maths::ForwardRows rows = maths::rows_of<Cell>(job, step);
  rows.mask = nullptr;
  const float mask = read_or(own_element(job, job.mask, step), 1);
  // With one output for the sequence, each step writes over the last one's.
  if (!job.all_steps) {
    rows.output = maths::direction_part(job.output, step.sequence, step.direction, rows.hidden);
  }
  maths::CellState<float> state = take_state(job, step);
  for (int left = step.length; left > 0; --left) {
    // What is asked for here arrives during the product: this step's x W + b, and the next's row.
    Gates from_x = {};
    if (has_unit) {
      from_x = maths::load_gates<Cell::gates>(unit, rows.projected, job.hidden);
      unit.store(h_prev, state.h);
    }
    if (left > 1) position += onward;
    const int source = job.row_of == nullptr ? position : job.row_of[position];
    weights.multiply();  // h_prev U
    if (has_unit) {
      Gates from_h;
      for (int gate = 0; gate < Cell::gates; ++gate) {
        from_h[gate] = weights.result(gate * Size + unit.number);
      }
      const auto values = maths::open_gates<Cell>(rows.reset_bias, unit, from_x, from_h);
      state = maths::forward_step<Cell>(rows, unit, values, state);
      if (left > 1) state.h *= mask;
    }
    rows.projected = job.projected.row(source) + step.direction * Cell::gates * rows.hidden;
    rows.output += job.all_steps ? onward * job.output.stride : 0;
    move_on<Cell>(rows.tape, job.tape, onward);
  }
  give_back_state(job, step, state);
}

// Each turn undoes a step, and then multiplies what that sends back. The first step's is wanted
// only for the job's state.
template <class Cell, int Size>
__device__ void run_sequence(const BackwardRecurrence& job, maths::Step step,
                             Backward<Cell, Size>& weights, float* da) {
  const Column unit = {static_cast<int>(threadIdx.x)};
  const bool has_unit = unit.number < job.hidden;
  const Index onward = step.direction == 0 ? -1 : 1;
  step.time = step.length - 1;
  maths::BackwardRows rows = maths::rows_of<Cell>(job, step);  // which has no mask
  const float mask = read_or(own_element(job, job.mask, step), 1);
  maths::CellState<float> later = take_state(job, step);
  maths::Recalled<Cell, float> recalled = {};
  if (has_unit) recalled = maths::recall<Cell>(rows, rows.tape, unit);
  for (int left = step.length; left > 0; --left) {
    if (has_unit) {
      const auto sent = maths::backward_step<Cell>(rows, rows.tape, unit, recalled, later);
      maths::store_gates<Cell::gates>(unit, da, Size, sent.from_h);
      later.c = sent.c_prev;
    }
    if (left > 1) {  // The earlier step's record arrives during the product.
      rows.d_output = job.all_steps ? rows.d_output + onward * job.d_output.stride : nullptr;
      move_on<Cell>(rows.tape, job.tape, onward);
      if (has_unit) recalled = maths::recall<Cell>(rows, rows.tape, unit);
    }
    weights.multiply();  // dh_prev = da U^T
    if (has_unit) later.h = (left > 1 ? mask : 1) * weights.result(unit.number);
  }
  give_back_state(job, step, later);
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
  const int gates = job.weights.values.columns / job.hidden;
  const int floats = gates * size * size;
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
      const auto [input, output] = TileLayout{size, gates, transposed}.element(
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

template <template <class, int> class Weights, class Job>
void launch_smallest(Stream& stream, const Job& job, PackedCopy& copy) {
  maths::with_cell(job.cell, [&]<class Cell>(Cell /*any*/) {
    if (job.hidden <= 32) return launch<Weights<Cell, 32>>(stream, job, copy);
    if (job.hidden <= 64) return launch<Weights<Cell, 64>>(stream, job, copy);
    if (job.hidden <= 96) return launch<Weights<Cell, 96>>(stream, job, copy);
    launch<Weights<Cell, 128>>(stream, job, copy);
  });
}

}  // namespace

bool can_fuse(const Card& card, int hidden) {
  using Largest = maths::LstmCell;
  constexpr std::size_t needed = std::max(sizeof(BlockMemory<Forward<Largest, 128>>),
                                          sizeof(BlockMemory<Backward<Largest, 128>>));
  return hidden <= 96 || (hidden <= 128 && needed <= card.shared_bytes);
}

void run_fused(Stream& stream, const ForwardRecurrence& job) {
  launch_smallest<Forward>(stream, job, *job.weights.for_forward);
}

void run_fused(Stream& stream, const BackwardRecurrence& job) {
  launch_smallest<Backward>(stream, job, *job.weights.for_backward);
}

}  // namespace gatework::cuda
