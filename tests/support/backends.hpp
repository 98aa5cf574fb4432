// Runs one test on every back end that this machine has.
#pragma once

#include <functional>

#include "gatework/kernels/backend.hpp"

namespace gatework::test {

// Each schedule on each instruction set. A failure names the one that it came from.
void for_each_backend(const std::function<void(Backend&)>& test, int threads = 2);

}  // namespace gatework::test
