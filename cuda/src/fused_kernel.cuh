// One launch runs all the steps of all the sequences, in both directions. A team of blocks loads
// one direction's weights, then takes groups of sequences from a queue, longest first. In each step
// all its threads multiply, and then one thread for each hidden unit of each sequence runs the
// cell.
//
// `Weights` is a ResidentMatrix or a TensorMatrix, padded with zeros to a hidden size of `size`:
//
//   blocks, units, sequences   in a team; of the hidden units, in a block; in a group
//   element(index)             which weight is at that index of the packed copy
//   put(sequence, input, x)    sets one input of the product
//   multiply()                 stands between two barriers, and all the threads call it
//   result(sequence, output)   one of this block's outputs of the product
#pragma once

#include "block_team.cuh"
#include "gatework/kernels/maths/lstm_step.hpp"

namespace gatework::cuda {

// A step is shorter than a read from main memory, so its rows are asked for this many steps early.
constexpr int prefetch_steps = 6;

// The cell that this thread runs.
template <class Weights>
struct Cell {
  int sequence = Weights::sequences == 1 ? 0 : threadIdx.x / Weights::units;  // in the group
  int in_block = Weights::sequences == 1 ? threadIdx.x : threadIdx.x % Weights::units;
  Column unit = {Weights::Team::rank() * Weights::units + in_block};
  bool exists = threadIdx.x < Weights::sequences * Weights::units;  // though it may be padding
};

struct Group {
  maths::Step first;  // of this thread's sequence
  int own_steps;      // 0 if it has no sequence, or no hidden unit
  int steps;          // of the longest sequence
};

// Recurrent dropout's factor is the same in all of a sequence's steps, so it is read once and taken
// out of the step's rows.
template <class Rows>
__device__ float take_mask(Rows& rows, Column unit) {
  const float factor = unit.number < rows.hidden ? maths::masked(1.0F, rows.mask, unit) : 0;
  rows.mask = nullptr;
  return factor;
}

// Neighbouring threads ask for different gates, which between them covers every cache line.
__device__ inline void prefetch_gates(const float* row, Column unit, int hidden) {
  prefetch(row + (unit.number % 4 * hidden + unit.number));
}

// The rows of a step are not worked out afresh, but moved on from those of the step before. Where
// there is no matrix, its stride is 0, and so its row stays null.
template <class Weights>
__device__ void run_group(const LstmForward& job, const Group& group, Weights& weights,
                          typename Weights::Team& team) {
  const Cell<Weights> cell;
  const maths::Step step = group.first;
  const int onward = step.direction == 0 ? 1 : -1;
  int position = maths::locate(job, step).position;
  maths::ForwardRows rows = maths::rows_of(job, step);
  const float mask = take_mask(rows, cell.unit);
  // With one output for the sequence, each step writes over the last one's.
  if (!job.all_steps) {
    rows.output = maths::direction_part(job.output, step.sequence, step.direction, rows.hidden);
  }
  const auto source_of = [&](int at) { return job.row_of == nullptr ? at : job.row_of[at]; };
  const auto projected = [&](int source) {
    return job.projected.row(source) + step.direction * 4 * rows.hidden;
  };
  const auto product = [&](int gate) {
    return weights.result(cell.sequence, gate * Weights::units + cell.in_block);
  };
  maths::CellState<float> state = {0, 0};
  for (int time = 0; time < group.steps; ++time) {
    const int left = group.own_steps - time;
    if (cell.exists) weights.put(cell.sequence, cell.unit.number, state.h);
    team.synchronise();
    // What is asked for here arrives during the product.
    maths::Gates<float> a = {};
    if (left > 0) a = maths::load_gates(cell.unit, rows.projected, job.hidden);
    const int later =
        source_of(left > prefetch_steps ? position + prefetch_steps * onward : position);
    if (left > 1) position += onward;
    const int next = source_of(position);
    weights.multiply();  // h_prev U
    __syncthreads();     // the product is written
    if (left > 0) {
      a = a + maths::Gates<float>{product(0), product(1), product(2), product(3)};
      state = maths::forward_step<Weights::fit>(rows, cell.unit, maths::open_gates<Weights::fit>(a),
                                                state);
      state.h *= mask;
      prefetch_gates(projected(later), cell.unit, job.hidden);
    }
    rows.projected = projected(next);
    rows.output += job.all_steps ? onward * job.output.stride : 0;
    rows.gates += onward * job.tape.gates.stride;
    rows.h_prev += onward * job.tape.h_prev.stride;
    rows.c_prev += onward * job.tape.c_prev.stride;
  }
}

template <class Weights>
__device__ void run_group(const LstmBackward& job, const Group& group, Weights& weights,
                          typename Weights::Team& team) {
  const Cell<Weights> cell;
  maths::Step step = group.first;
  const int onward = step.direction == 0 ? -1 : 1;
  step.time = step.length - 1;
  maths::BackwardRows rows = maths::rows_of(job, step);
  const float mask = take_mask(rows, cell.unit);
  const auto put = [&](int gate, float value) {
    weights.put(cell.sequence, gate * Weights::size + cell.unit.number, value);
  };
  maths::CellGradient<float> later = {};
  for (int time = 0; time < group.steps; ++time) {
    const int left = group.own_steps - time;
    if (cell.exists) {
      put(0, later.a.i);
      put(1, later.a.f);
      put(2, later.a.g);
      put(3, later.a.o);
    }
    team.synchronise();
    maths::Recalled<float> recalled = {};
    if (left > 0) recalled = maths::recall(rows, cell.unit);
    if (left > prefetch_steps) {
      const int ahead = prefetch_steps * onward;
      prefetch_gates(rows.gates + ahead * job.tape.gates.stride, cell.unit, job.hidden);
      prefetch(rows.c_prev + ahead * job.tape.c_prev.stride + cell.unit.number);
      if (job.all_steps) prefetch(rows.d_output + ahead * job.d_output.stride + cell.unit.number);
    }
    weights.multiply();  // dh = da_later U^T
    __syncthreads();     // the product is written
    if (left > 0) {
      const float dh = mask * weights.result(cell.sequence, cell.in_block);
      later = maths::backward_step<Weights::fit>(rows, cell.unit, recalled,
                                                 maths::CellState<float>{dh, later.c_prev});
    }
    rows.d_output = job.all_steps ? rows.d_output + onward * job.d_output.stride : nullptr;
    rows.gates += onward * job.tape.gates.stride;
    rows.c_prev += onward * job.tape.c_prev.stride;
  }
}

template <class Weights>
struct BlockMemory {
  Weights::Shared matrix;
  Weights::Team::Shared team;
};

template <class Weights>
struct FusedLaunch {
  const Weights::Stored* packed;
  int slots;  // that are not empty
  // For each direction, how many groups were drawn from the queue. A team draws once after each
  // group, which brings the count round to zero.
  unsigned* taken;
  Weights::Team::Memory* teams;  // if they have several blocks
};

// blockIdx.y is the direction.
template <class Weights, class Job>
__global__ void __launch_bounds__(block_threads, Weights::size <= 64 ? 2 : 1)
    fused_kernel(const __grid_constant__ Job job, const FusedLaunch<Weights> launch) {
  using Team = Weights::Team;
  auto& shared = *reinterpret_cast<BlockMemory<Weights>*>(shared_memory);
  Team team(shared.team, launch.teams);
  Weights weights(launch.packed + blockIdx.y * 4 * Weights::size * Weights::size, shared.matrix,
                  team);
  const Cell<Weights> cell;
  const int groups = (launch.slots + Weights::sequences - 1) / Weights::sequences;
  for (int group = Team::number(); group < groups; group = team.memory().next_group) {
    const int first = group * Weights::sequences;
    const bool has_sequence = cell.exists && first + cell.sequence < launch.slots;
    const maths::Step own =
        maths::step_of(job, has_sequence ? first + cell.sequence : first, blockIdx.y, 0);
    const bool has_steps = has_sequence && cell.unit.number < job.hidden;
    run_group(job, {own, has_steps ? own.length : 0, maths::step_of(job, first, 0, 0).length},
              weights, team);
    if (Team::rank() == 0 && threadIdx.x == 0) {
      team.memory().next_group = Team::count() + atomicInc(launch.taken + blockIdx.y, groups - 1);
    }
    team.synchronise();
  }
}

}  // namespace gatework::cuda
