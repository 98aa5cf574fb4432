// The blocks that hold one copy of the recurrent weights between them. Most matrices need only one.
#pragma once

#include <type_traits>
#include <variant>

#include <instructions.cuh>

#include "elements.cuh"

namespace gatework::cuda {

struct MatrixElement {
  int input;
  int output;
};

// What a team's threads tell each other. It is in shared memory if they are one block, and
// otherwise in main memory, where it must start as zeros.
template <class Inputs>
struct TeamMemory {
  Inputs inputs;  // of the product
  int next_group;
  unsigned arrivals;
};

// blockIdx.x counts through the blocks of one team, and then those of the next.
template <int Blocks, class Inputs>
class BlockTeam {
 public:
  using Memory = TeamMemory<Inputs>;
  using Shared = std::conditional_t<Blocks == 1, Memory, std::monostate>;

  __device__ static int number() { return blockIdx.x / Blocks; }
  __device__ static int count() { return gridDim.x / Blocks; }
  __device__ static int rank() { return blockIdx.x % Blocks; }

  // `in_main_memory` has one for each team of each row of the grid.
  __device__ BlockTeam(Shared& shared, Memory* in_main_memory) {
    if constexpr (Blocks == 1) {
      memory_ = &shared;
    } else {
      memory_ = in_main_memory + blockIdx.y * count() + number();
    }
  }

  [[nodiscard]] __device__ Memory& memory() const { return *memory_; }

  // A barrier for all the team's threads.
  __device__ void synchronise() {
    __syncthreads();  // this block has written its part
    if constexpr (Blocks > 1) {
      arrivals_ += Blocks;
      if (threadIdx.x == 0) arrive_and_wait(&memory_->arrivals, arrivals_);
      __syncthreads();  // and so have the others
    }
  }

 private:
  Memory* memory_;
  unsigned arrivals_ = 0;
};

}  // namespace gatework::cuda
