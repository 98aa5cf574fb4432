// The loop of `stepwise` makes several small launches at each step, and the host takes longer to
// queue one than the card takes to run it. So a loop that comes again is recorded as a CUDA graph,
// and from then on is queued with one call.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <vector>

#include "gatework/kernels/precision.hpp"
#include "gatework/kernels/recurrence.hpp"
#include "stream.hpp"

namespace gatework::cuda {

// All that decides what a loop launches: the addresses, the shapes and the sequences' lengths. What
// is stored at those addresses may change.
using Signature = std::vector<std::int64_t>;
Signature signature_of(const LstmForward& job, const StepState& state, Precision precision);
Signature signature_of(const LstmBackward& job, const StepState& state, Precision precision);

class Graphs {
 public:
  // Calls `loop`, or replays the work that it queued before. It must only queue work.
  void run(Stream& stream, Signature signature, const std::function<void()>& loop);

 private:
  struct Seen {
    Signature signature;
    Owned<cudaGraphExec_t> graph{nullptr, cudaGraphExecDestroy};  // once it has come twice
  };

  std::list<Seen> seen_;  // the latest first
};

}  // namespace gatework::cuda
