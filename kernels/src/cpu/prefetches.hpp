// Memory that will be wanted soon. The inner loop of a product asks for it a cache line at a
// time, which hides the wait behind the arithmetic; asking for it all at once would stall.
#pragma once

#include "cpu/lanes.hpp"

namespace gatework::GATEWORK_ISA {

class Prefetches {
 public:
  GATEWORK_INLINE void clear() {
    current_ = {};
    count_ = next_ = lines_ = 0;
  }

  // Null is ignored, and so is whatever comes after the list is full.
  GATEWORK_INLINE void add(const float* first, Index floats) {
    if (first == nullptr || count_ == capacity) return;
    runs_[count_++] = {first, first + floats};
    lines_ += divide_up(floats, line_size);
  }

  GATEWORK_INLINE void add(ConstMatrix matrix) {
    for (Index row = 0; row < matrix.rows; ++row) add(matrix.row(row), matrix.columns);
  }

  // Spreads the requests evenly over most of this many turns of the inner loop.
  GATEWORK_INLINE void spread_over(Index turns) {
    spacing_ = std::max<Index>(1, turns * 7 / 8 / std::max<Index>(lines_, 1));
  }
  [[nodiscard]] GATEWORK_INLINE Index spacing() const { return spacing_; }

  // Asks the second-level cache for one more line. Returns false if there was none left.
  GATEWORK_INLINE bool request_next() {
    if (current_.begin >= current_.end) {
      if (next_ == count_) return false;
      current_ = runs_[next_++];
    }
    __builtin_prefetch(current_.begin, 0, 2);
    current_.begin += line_size;
    return true;
  }

 private:
  static constexpr int capacity = 384;
  struct Run {
    const float* begin;
    const float* end;
  };

  Run runs_[capacity];
  Run current_ = {};
  Index count_ = 0;
  Index next_ = 0;
  Index lines_ = 0;
  Index spacing_ = 1;
};

}  // namespace gatework::GATEWORK_ISA
