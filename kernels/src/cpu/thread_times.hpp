// How the CPU's kernels tell a Profiler, if there is one, how evenly their threads worked.
#pragma once

namespace gatework {

bool wants_thread_times();
// In seconds, for one parallel region.
void report_thread_times(double mean, double slowest);

}  // namespace gatework
