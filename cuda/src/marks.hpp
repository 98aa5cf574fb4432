// A Profiler's marks: events in the card's queue, and named ranges for NVIDIA's own profilers.
#pragma once

#include <vector>

#include "stream.hpp"

namespace gatework::cuda {

// As DeviceClock::mark and DeviceClock::take_marks.
class Marks {
 public:
  // It never throws, since a Zone marks its end in a destructor. `take` reports a failure.
  void add(Stream& stream, const char* name);
  std::vector<double> take(Stream& stream);

 private:
  std::vector<Owned<cudaEvent_t>> events_;  // kept for the next profile
  std::size_t used_ = 0;
  bool is_in_range_ = false;
  cudaError_t status_ = cudaSuccess;
};

}  // namespace gatework::cuda
