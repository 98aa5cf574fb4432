// What a Profiler needs of a Backend: times by the device's own clock.
#pragma once

#include <vector>

namespace gatework {

class DeviceClock {
 public:
  virtual ~DeviceClock() = default;
  // Notes when the work so far is done, and names the work that follows.
  virtual void mark(const char* name) = 0;
  // The seconds from the first mark to each, after which they are forgotten.
  virtual std::vector<double> take_marks() = 0;
  // Runs multiply-adds with nothing to wait for, and returns floating-point operations a second.
  virtual double measure_peak() = 0;
};

// How the CPU's kernels tell a Profiler, if there is one, how evenly their threads worked in one
// parallel region. The times are in seconds.
bool wants_thread_times();
void report_thread_times(double mean, double slowest);

}  // namespace gatework
