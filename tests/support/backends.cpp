#include "support/backends.hpp"

#include <doctest/doctest.h>

#include "gatework/kernels/devices.hpp"

namespace gatework::test {

Device device_under_test() {
  const char* name = std::getenv("GATEWORK_TEST_DEVICE");
  return name != nullptr && name == name_of(Device::cuda) ? Device::cuda : Device::cpu;
}

void for_each_backend(const std::function<void(Backend&)>& test, int threads, Precision precision) {
  const Device device = device_under_test();
  for (const std::string& instruction_set :
       device == Device::cpu ? instruction_sets() : std::vector<std::string>{"cuda"}) {
    for (const Schedule schedule : {Schedule::fused, Schedule::stepwise}) {
      INFO(instruction_set, " ", std::string(name_of(schedule)), " in ",
           std::string(name_of(precision)), " on ", threads, " threads");
      const auto backend = make_backend({.device = device,
                                         .schedule = schedule,
                                         .precision = precision,
                                         .threads = threads,
                                         .instruction_set = instruction_set});
      if (backend->precision() == precision) test(*backend);
    }
  }
}

void for_each_precision(const std::function<void(Backend&)>& test, int threads) {
  for (const Precision precision : {Precision::fp32, Precision::mixed, Precision::int8}) {
    for_each_backend(test, threads, precision);
  }
}

double spacing_of(Precision precision) {
  if (precision == Precision::fp32) return 1e-6;
  if (precision == Precision::int8) return 1.0 / 127;
  return device_under_test() == Device::cuda ? 1.0 / 1024 : 1.0 / 2047;
}

}  // namespace gatework::test
