#include "support/backends.hpp"

#include <doctest/doctest.h>

#include "gatework/kernels/devices.hpp"

namespace gatework::test {

void for_each_backend(const std::function<void(Backend&)>& test, int threads) {
  for (const std::string& instruction_set : instruction_sets()) {
    for (const Schedule schedule : {Schedule::fused, Schedule::stepwise}) {
      INFO(instruction_set, " ", std::string(name_of(schedule)), " on ", threads, " threads");
      test(*make_backend(
          {.schedule = schedule, .threads = threads, .instruction_set = instruction_set}));
    }
  }
}

}  // namespace gatework::test
