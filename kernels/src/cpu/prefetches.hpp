// Memory that will be wanted soon. Each tile of a product asks for one run of it, a cache line at
// a time, which hides the wait behind the arithmetic; asking for it all at once would stall.
#pragma once

#include "cpu/lanes.hpp"

namespace gatework::GATEWORK_ISA {

class Prefetches {
 public:
  struct Stream {
    const char* next;
    Index step;  // in bytes, and at most a line
    bool to_write;

    GATEWORK_INLINE void request_next() {
      if (to_write) {
        __builtin_prefetch(next, 1);
      } else {
        __builtin_prefetch(next, 0, 2);  // as far as the second-level cache
      }
      next += step;
    }
  };

  GATEWORK_INLINE void clear() { count_ = next_ = 0; }

  // Null is ignored, and so is whatever comes after the list is full.
  GATEWORK_INLINE void add(const float* first, Index floats, bool to_write = false) {
    if (first != nullptr && count_ < capacity) runs_[count_++] = {first, floats, to_write};
  }

  // A writable matrix is about to be overwritten, so other cores' copies of it are taken away.
  template <class T>
  GATEWORK_INLINE void add(MatrixView<T> matrix) {
    for (Index row = 0; row < matrix.rows; ++row) {
      add(matrix.row(row), matrix.columns, !std::is_const_v<T>);
    }
  }

  // As much of the next run as so many requests can cover, spread evenly over them. With none
  // left, it stays on a line that is at hand, which spares the inner loop a test.
  GATEWORK_INLINE Stream take(int requests) {
    if (next_ == count_ || requests == 0) return {reinterpret_cast<const char*>(&next_), 0, false};
    Run& run = runs_[next_];
    const int floats = std::min(run.floats, requests * line_size);
    const Stream stream = {reinterpret_cast<const char*>(run.first),
                           floats * int{sizeof(float)} / requests, run.to_write};
    run.first += floats;
    run.floats -= floats;
    next_ += run.floats == 0 ? 1 : 0;
    return stream;
  }

  // For the start of a task, when there is no arithmetic to hide behind.
  GATEWORK_INLINE void request_all() {
    for (; next_ < count_; ++next_) {
      const Run& run = runs_[next_];
      Stream stream = {reinterpret_cast<const char*>(run.first), line_size * sizeof(float),
                       run.to_write};
      for (Index done = 0; done < run.floats; done += line_size) stream.request_next();
    }
  }

 private:
  static constexpr int capacity = 384;
  struct Run {
    const float* first;
    Index floats;
    bool to_write;
  };

  Run runs_[capacity];
  Index count_ = 0;
  Index next_ = 0;
};

}  // namespace gatework::GATEWORK_ISA
