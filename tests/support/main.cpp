#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"

int main(int count, char** arguments) {
  using namespace gatework;
  if (test::device_under_test() == Device::cuda) {
    const CudaStatus cuda = find_cuda();
    if (!cuda.usable) {
      fmt::print("skipped, for want of a card: {}\n", cuda.description);
      // The emulation is always there, so its absence is a failure.
      return std::getenv("GATEWORK_CUDA_MODULE") == nullptr ? 77 : 1;
    }
  }
  return doctest::Context(count, arguments).run();
}
