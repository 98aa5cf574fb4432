// One launch runs all the steps of all the sequences, in both directions. A block loads one
// direction's weights, then takes whole sequences from a queue, longest first. So no block waits
// for another, and nothing is padded. In each step all its threads multiply, and then one thread
// for each hidden unit runs the cell.
#include "fused_lstm.hpp"
#include "gatework/kernels/maths/lstm_step.hpp"
#include "resident_matrix.cuh"

namespace gatework::cuda {

extern __shared__ float4 shared_memory[];

template <int Size>
using Forward = ResidentMatrix<Size, false>;
template <int Size>
using Backward = ResidentMatrix<Size, true>;

template <int Size>
__device__ void run_sequence(const LstmForward& job, maths::Step step, Forward<Size>& weights,
                             float* h_prev) {
  const Column unit = {static_cast<int>(threadIdx.x)};
  const bool has_unit = unit.number < job.hidden;
  maths::CellState<float> state = {0, 0};
  for (; step.time != step.length; ++step.time) {
    maths::Gates<float> a = {};
    if (has_unit) {
      // Asked for now, so that it arrives during the product.
      a = maths::load_gates(unit, maths::rows_of(job, step).projected, job.hidden);
      unit.store(h_prev, state.h);
    }
    weights.multiply();  // h_prev U
    if (!has_unit) continue;
    a = a + maths::Gates<float>{weights.result(unit.number), weights.result(Size + unit.number),
                                weights.result(2 * Size + unit.number),
                                weights.result(3 * Size + unit.number)};
    state = maths::forward_step(maths::rows_of(job, step), unit, maths::open_gates(a), state);
  }
}

template <int Size>
__device__ void run_sequence(const LstmBackward& job, maths::Step step, Backward<Size>& weights,
                             float* da_later) {
  const Column unit = {static_cast<int>(threadIdx.x)};
  const bool has_unit = unit.number < job.hidden;
  maths::CellGradient<float> later = {};
  for (step.time = step.length - 1; step.time >= 0; --step.time) {
    maths::Recalled<float> recalled = {};
    if (has_unit) {
      recalled = maths::recall(maths::rows_of(job, step), unit);
      maths::store_gates(unit, da_later, Size, later.a);
    }
    weights.multiply();  // dh = da_later U^T
    if (!has_unit) continue;
    later =
        maths::backward_step(maths::rows_of(job, step), unit, recalled,
                             maths::CellState<float>{weights.result(unit.number), later.c_prev});
  }
}

template <class Weights>
struct BlockMemory {
  typename Weights::Shared matrix;
  int next_slot;
};

// blockIdx.y is the direction. `taken` counts, for each, the slots that were drawn from the queue.
template <class Weights, class Job>
__global__ void __launch_bounds__(block_threads, 1)
    fused_kernel(const __grid_constant__ Job job, const float4* packed, int* taken) {
  auto& shared = *reinterpret_cast<BlockMemory<Weights>*>(shared_memory);
  Weights weights(packed + blockIdx.y * Weights::patch_quads * block_threads, shared.matrix);
  // The padding stays zero throughout. Each element is cleared by the thread that will write it.
  for (int at = threadIdx.x; threadIdx.x < Weights::size && at < Weights::inputs;
       at += Weights::size) {
    shared.matrix.input[at] = 0;
  }

  for (int slot = blockIdx.x; slot < job.sequences.count; slot = shared.next_slot) {
    const maths::Step start = maths::step_of(job, slot, blockIdx.y, 0);
    if (start.length == 0) return;  // and so are all that are left
    run_sequence(job, start, weights, shared.matrix.input);
    if (threadIdx.x == 0) shared.next_slot = gridDim.x + atomicAdd(taken + blockIdx.y, 1);
    __syncthreads();  // the next slot is written
  }
}

// Puts the weights in the order in which a ResidentMatrix loads them, once after each update.
template <class Weights>
const float4* pack(Stream& stream, const Recurrence& job, PackedCopy& copy) {
  constexpr int size = Weights::size;
  constexpr int floats = 4 * size * size;
  auto* packed = copy.buffer.reserve<float>(job.directions * floats);
  if (!copy.fresh) {
    const ConstMatrix u = job.weights.values;
    const int hidden = job.hidden;
    for_each_element(stream, job.directions, floats, [=] __device__(Index direction, Column at) {
      const int quad = at.number / 4;
      const auto element =
          Weights::element(quad % block_threads, quad / block_threads * 4 + at.number % 4);
      const int from = Weights::inputs == size ? element.input : element.output;
      const int to = Weights::inputs == size ? element.output : element.input;
      const bool is_padding = from >= hidden || to % size >= hidden;
      at.store(packed + direction * floats,
               is_padding ? 0 : u.row(direction * hidden + from)[to / size * hidden + to % size]);
    });
  }
  copy.fresh = true;
  return reinterpret_cast<const float4*>(packed);
}

namespace {

template <class Weights, class Job>
void launch(Stream& stream, const Job& job, PackedCopy& copy, Buffer& scratch) {
  const auto kernel = fused_kernel<Weights, Job>;
  constexpr int shared_bytes = sizeof(BlockMemory<Weights>);
  int blocks_each = 0;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        "reserve shared memory");
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, block_threads,
                                                      shared_bytes),
        "size a launch");
  const unsigned directions = job.directions;
  const unsigned blocks = std::clamp(blocks_each * stream.card().multiprocessors / job.directions,
                                     1, job.sequences.count);
  int* taken = scratch.reserve<int>(directions);
  stream.zero(bytes_of(MatrixView<int>{taken, 1, directions, directions}));
  stream.launch({{blocks, directions}, block_threads, shared_bytes}, kernel, job,
                pack<Weights>(stream, job, copy), taken);
}

template <bool Transposed, class Job>
void launch_smallest(Stream& stream, const Job& job, PackedCopy& copy, Buffer& scratch) {
  if (job.hidden <= 32) return launch<ResidentMatrix<32, Transposed>>(stream, job, copy, scratch);
  if (job.hidden <= 64) return launch<ResidentMatrix<64, Transposed>>(stream, job, copy, scratch);
  launch<ResidentMatrix<128, Transposed>>(stream, job, copy, scratch);
}

}  // namespace

bool can_fuse(const Card& card, int hidden) {
  constexpr std::size_t needed =
      std::max(sizeof(BlockMemory<Forward<128>>), sizeof(BlockMemory<Backward<128>>));
  return hidden <= 64 || (hidden <= 128 && needed <= card.shared_bytes);
}

void run_fused(Stream& stream, const LstmForward& job, Buffer& scratch) {
  launch_smallest<false>(stream, job, *job.weights.for_forward, scratch);
}

void run_fused(Stream& stream, const LstmBackward& job, Buffer& scratch) {
  launch_smallest<true>(stream, job, *job.weights.for_backward, scratch);
}

}  // namespace gatework::cuda
