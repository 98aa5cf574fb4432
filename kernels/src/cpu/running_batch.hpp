// Continuous batching, for one thread. When a sequence ends, the next takes its place, so a step
// has about as many rows at the end of a ragged batch as at its start, and the tiles stay full.
#pragma once

#include "cpu/lanes.hpp"
#include "gatework/kernels/recurrence.hpp"

namespace gatework::GATEWORK_ISA {

// The slots that no thread has taken yet, which go longest first.
struct alignas(64) WorkQueue {
  int next = 0;
};

struct RunningSequence {
  int slot;
  int steps;  // already taken
};

class RunningBatch {
 public:
  static constexpr Index most_rows = 96;

  // It takes about `budget` tokens from the queue in all, and at most `rows` sequences at a time.
  RunningBatch(const Sequences& sequences, WorkQueue& queue, Index budget, Index rows)
      : sequences_(sequences), queue_(queue), budget_(budget), rows_(rows) {}

  // Moves on to the next step. Returns false if no sequence is left to take one.
  bool advance();

  [[nodiscard]] GATEWORK_INLINE const RunningSequence* sequences() const { return running_; }
  [[nodiscard]] GATEWORK_INLINE Range continuing() const { return {0, continuing_}; }
  [[nodiscard]] GATEWORK_INLINE Range starting() const { return {continuing_, size_}; }

 private:
  static constexpr Index capacity = 2 * (most_rows + tile_rows);

  bool take_next();
  void choose_rows(Index longest);

  const Sequences& sequences_;
  WorkQueue& queue_;
  Index budget_;
  Index rows_;
  Index tokens_ = 0;  // taken so far
  Index continuing_ = 0;
  Index size_ = 0;
  RunningSequence running_[capacity];
};

}  // namespace gatework::GATEWORK_ISA
