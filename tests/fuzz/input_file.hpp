// A fuzzer's bytes as a file in memory. Any failure but a gatework::Error is a finding.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>

#include <sys/mman.h>
#include <unistd.h>

#include "gatework/kernels/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace gatework::test {

// Calls read(path).
template <class Read>
int try_reading(std::span<const std::uint8_t> bytes, Read read) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    std::abort();
  try {
    read("/proc/self/fd/" + std::to_string(file));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

}  // namespace gatework::test
