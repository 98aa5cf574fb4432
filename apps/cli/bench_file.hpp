// Reads what `gatework bench --json` printed on another machine.
#pragma once

#include <string>
#include <vector>

#include "gatework/core/benchmark.hpp"

namespace gatework::cli {

struct OtherMachine {
  std::string cpu;  // safe to print
  std::string gpu;
  std::vector<ShapeTimings> results;  // all marked as `elsewhere`
};

OtherMachine read_bench_file(const std::string& path);

}  // namespace gatework::cli
