// Stands in for NVTX, whose ranges matter only to NVIDIA's profilers. It checks that they pair up.
#pragma once

#include <cstdlib>

inline thread_local int open_ranges = 0;

inline int nvtxRangePushA(const char* /*name*/) { return open_ranges++; }

inline int nvtxRangePop() {
  if (open_ranges == 0) std::abort();
  return --open_ranges;
}
