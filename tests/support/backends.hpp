// Runs one test on every back end that this machine has.
#pragma once

#include <functional>

#include "gatework/kernels/backend.hpp"

namespace gatework::test {

// The CPU, unless the environment variable GATEWORK_TEST_DEVICE is "cuda".
Device device_under_test();

// Each schedule of that device, and on the CPU each instruction set. A failure names the one that
// it came from. Those that lack the precision are left out.
void for_each_backend(const std::function<void(Backend&)>& test, int threads = 2,
                      Precision precision = Precision::fp32);
// The same in each precision.
void for_each_precision(const std::function<void(Backend&)>& test, int threads = 2);

// The widest gap between the values that an operand may be rounded to, as a share of the largest in
// its row or column. For fp32 it stands for the rounding of the sums.
double spacing_of(Precision precision);

}  // namespace gatework::test
