// Runs one test on every back end that this machine has.
#pragma once

#include <functional>

#include "gatework/kernels/backend.hpp"

namespace gatework::test {

// The CPU, unless the environment variable GATEWORK_TEST_DEVICE is "cuda".
Device device_under_test();

// Each schedule of that device, and on the CPU each instruction set. A failure names the one that
// it came from.
void for_each_backend(const std::function<void(Backend&)>& test, int threads = 2);

}  // namespace gatework::test
