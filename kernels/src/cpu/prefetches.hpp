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
  GATEWORK_INLINE void add(const float* first, Index floats, bool to_write = false) {
    if (first == nullptr || count_ == capacity) return;
    runs_[count_++] = {first, first + floats, to_write};
    lines_ += divide_up(floats, line_size);
  }

  // A writable matrix is about to be overwritten, so other cores' copies of it are taken away.
  template <class T>
  GATEWORK_INLINE void add(MatrixView<T> matrix) {
    for (Index row = 0; row < matrix.rows; ++row) {
      add(matrix.row(row), matrix.columns, !std::is_const_v<T>);
    }
  }

  // Spreads the requests evenly over most of this many turns of the inner loop.
  GATEWORK_INLINE void spread_over(Index turns) {
    spacing_ = std::max<Index>(1, turns * 7 / 8 / std::max<Index>(lines_, 1));
  }
  [[nodiscard]] GATEWORK_INLINE Index spacing() const { return spacing_; }

  // Asks for one more line. Returns false if there was none left.
  GATEWORK_INLINE bool request_next() {
    if (current_.begin >= current_.end) {
      if (next_ == count_) return false;
      current_ = runs_[next_++];
    }
    if (current_.to_write) {
      __builtin_prefetch(current_.begin, 1);
    } else {
      __builtin_prefetch(current_.begin, 0, 2);  // as far as the second-level cache
    }
    current_.begin += line_size;
    return true;
  }

  // For the start of a task, when there is no arithmetic to hide behind.
  GATEWORK_INLINE void request_all() {
    while (request_next()) {
    }
  }

 private:
  static constexpr int capacity = 384;
  struct Run {
    const float* begin;
    const float* end;
    bool to_write;
  };

  Run runs_[capacity];
  Run current_ = {};
  Index count_ = 0;
  Index next_ = 0;
  Index lines_ = 0;
  Index spacing_ = 1;
};

}  // namespace gatework::GATEWORK_ISA
