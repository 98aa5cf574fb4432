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
  doctest::Context context(count, arguments);
  // CTest names one test with --only. In doctest's own filter, a comma would end the name.
  constexpr std::string_view only = "--only=";
  if (count > 1 && std::string_view(arguments[1]).starts_with(only)) {
    std::string pattern = arguments[1] + only.size();
    std::ranges::replace(pattern, ',', '?');
    context.addFilter("test-case", pattern.c_str());
  }
  return context.run();
}
