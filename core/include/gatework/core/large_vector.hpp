// Lists that grow with a data set. Together they take at most 256 MiB of the heap, or an eighth of
// the process's memory if that is less, or as many MiB as the environment variable
// GATEWORK_HEAP_MIB says. Past that, they are mapped from scratch files in TMPDIR or else /var/tmp.
// Those have no names, so they vanish however the process ends.
#pragma once

#include <cstddef>
#include <vector>

namespace gatework {

// Throws if there is no room on the disk.
void* allocate_large(std::size_t bytes);
void release_large(void* data, std::size_t bytes) noexcept;

template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class Other>
  explicit LargeAllocator(const LargeAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_large(count * sizeof(T))); }
  void deallocate(T* data, std::size_t count) { release_large(data, count * sizeof(T)); }
  bool operator==(const LargeAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

template <class T, class Range>
void append(LargeVector<T>& list, const Range& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace gatework
