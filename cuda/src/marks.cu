#include <utility>

#include <nvtx3/nvToolsExt.h>

#include "marks.hpp"

namespace gatework::cuda {

void Marks::add(Stream& stream, const char* name) {
  if (std::exchange(is_in_range_, name != nullptr)) nvtxRangePop();
  if (name != nullptr) nvtxRangePushA(name);
  if (status_ == cudaSuccess && used_ == events_.size()) {
    cudaEvent_t event = nullptr;
    status_ = cudaEventCreateWithFlags(&event, cudaEventDefault);
    if (status_ == cudaSuccess) events_.emplace_back(event, cudaEventDestroy);
  }
  if (status_ == cudaSuccess) status_ = cudaEventRecord(events_[used_++].get(), stream.handle());
}

std::vector<double> Marks::take(Stream& stream) {
  std::vector<double> seconds(std::exchange(used_, 0));
  check(std::exchange(status_, cudaSuccess), "record an event");
  stream.synchronise();
  // From each to the next, since a float could not tell late ones apart.
  for (std::size_t at = 1; at < seconds.size(); ++at) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events_[at - 1].get(), events_[at].get()),
          "time an event");
    seconds[at] = seconds[at - 1] + 1e-3 * milliseconds;
  }
  return seconds;
}

}  // namespace gatework::cuda
