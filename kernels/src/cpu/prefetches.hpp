// Memory that will be wanted soon. The inner loop of a product asks for it a few cache lines at a
// time, which hides the wait behind the arithmetic; asking for it all at once would stall.
#pragma once

#include "cpu/lanes.hpp"

namespace gatework::GATEWORK_ISA {

class Prefetches {
 public:
  GATEWORK_INLINE void clear() { count_ = next_ = 0; }

  // Null is ignored, and so is whatever comes after the list is full.
  template <class T>
  GATEWORK_INLINE void add(const T* first, Index count, bool to_write = false) {
    if (first == nullptr || count_ == capacity) return;
    runs_[count_++] = {reinterpret_cast<const char*>(first), count * Index{sizeof(T)}, to_write};
  }

  // Some units of a row that has `parts` runs of all the hidden units.
  template <class T>
  GATEWORK_INLINE void add_units(const T* row, Index parts, Index hidden, Range units) {
    if (row == nullptr) return;
    if (units.size() == hidden) return add(row, parts * hidden);
    for (Index part = 0; part < parts; ++part) add(row + part * hidden + units.begin, units.size());
  }

  // A writable matrix is about to be overwritten, so other cores' copies of it are taken away.
  template <class T>
  GATEWORK_INLINE void add(MatrixView<T> matrix) {
    for (Index row = 0; row < matrix.rows; ++row) {
      add(matrix.row(row), matrix.columns, !std::is_const_v<T>);
    }
  }

  // Asks for the next lines, if there are any. It may go a little past the end of a run.
  template <int Lines>
  GATEWORK_INLINE void request() {
    if (next_ == count_) return;
    Run& run = runs_[next_];
    for (int line = 0; line < Lines; ++line) {
      if (run.to_write) {
        __builtin_prefetch(run.first + line * line_bytes, 1);
      } else {
        __builtin_prefetch(run.first + line * line_bytes, 0, 2);  // into the second-level cache
      }
    }
    run.first += Lines * line_bytes;
    run.bytes -= Lines * line_bytes;
    next_ += run.bytes <= 0 ? 1 : 0;
  }

  // For the start of a task, when there is no arithmetic to hide behind.
  GATEWORK_INLINE void request_all() {
    while (next_ < count_) request<1>();
  }

 private:
  static constexpr Index line_bytes = line_size * sizeof(float);
  static constexpr int capacity = 512;
  struct Run {
    const char* first;
    Index bytes;
    bool to_write;
  };

  Run runs_[capacity];
  Index count_ = 0;
  Index next_ = 0;
};

}  // namespace gatework::GATEWORK_ISA
