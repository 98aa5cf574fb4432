#include "support/backends.hpp"

#include <doctest/doctest.h>

#include "gatework/kernels/devices.hpp"

namespace gatework::test {

Device device_under_test() {
  const char* name = std::getenv("GATEWORK_TEST_DEVICE");
  return name != nullptr && name == name_of(Device::cuda) ? Device::cuda : Device::cpu;
}

void for_each_backend(const std::function<void(Backend&)>& test, int threads) {
  const Device device = device_under_test();
  for (const std::string& instruction_set :
       device == Device::cpu ? instruction_sets() : std::vector<std::string>{"cuda"}) {
    for (const Schedule schedule : {Schedule::fused, Schedule::stepwise}) {
      INFO(instruction_set, " ", std::string(name_of(schedule)), " on ", threads, " threads");
      test(*make_backend({.device = device,
                          .schedule = schedule,
                          .threads = threads,
                          .instruction_set = instruction_set}));
    }
  }
}

}  // namespace gatework::test
