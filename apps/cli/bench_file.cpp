#include "bench_file.hpp"

#include <cstring>
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "gatework/io/printable.hpp"

namespace gatework::cli {
namespace {

constexpr Index most_sequences = 10'000'000;  // in all of a file's results

int size_of(const nlohmann::json& value, const char* name) {
  if (value.is_number_integer() && value >= 1 && value <= 1'000'000) return value;
  throw Error(fmt::format("{} must be a whole number from 1 to 1,000,000", name));
}

double positive(const nlohmann::json& result, const char* key) {
  const nlohmann::json& value = result.at(key);
  if (value.is_number() && value >= 1e-6) return value;
  throw Error(fmt::format("{} must be a number above 0", key));
}

template <class Choice>
Choice one_of(const nlohmann::json& result, const char* key, Choice first, Choice second) {
  const std::string name = result.at(key);
  if (name == name_of(first) || name == name_of(second))
    return name == name_of(first) ? first : second;
  throw Error(fmt::format("{} must be {} or {}", key, name_of(first), name_of(second)));
}

LayerShape shape_of(const nlohmann::json& result) {
  LayerShape shape = {.hidden = size_of(result.at("hidden"), "hidden")};
  const int batch = size_of(result.at("batch"), "batch");
  const int steps = size_of(result.at("steps"), "steps");
  if (result.contains("lengths")) {
    for (const nlohmann::json& length : result["lengths"])
      shape.lengths.push_back(size_of(length, "a length"));
  } else {
    shape.lengths = result.at("ragged") ? ragged_lengths(batch, steps) : std::vector(batch, steps);
  }
  if (std::ssize(shape.lengths) == batch && shape.tokens() == result.at("tokens")) return shape;
  throw Error("a batch's lengths are missing, or do not add up to its tokens");
}

Timing timing_of(const nlohmann::json& result) {
  return {.device = one_of(result, "device", Device::cpu, Device::cuda),
          .schedule = one_of(result, "kernels", Schedule::fused, Schedule::stepwise),
          .seconds = 1e-3 * positive(result, "train_ms"),
          .end_to_end_seconds = 1e-3 * positive(result, "end_to_end_ms"),
          .peak = 1e9 * positive(result, "peak_gflops"),
          .precision = precision_named(result.value("precision", "fp32")),
          .elsewhere = true};
}

OtherMachine machine_of(const nlohmann::json& report) {
  OtherMachine machine = {printable(report.at("cpu").get<std::string>()),
                          printable(report.value("gpu", "not timed"))};
  Index sequences = 0;
  for (const nlohmann::json& result : report.at("results")) {
    if (result.value("machine", "this") != "this") continue;  // a third machine's
    LayerShape shape = shape_of(result);
    sequences += std::ssize(shape.lengths);
    if (sequences > most_sequences) throw Error("it has too many sequences to time again");
    const bool is_new = machine.results.empty() || machine.results.back().shape != shape;
    if (is_new) machine.results.push_back({std::move(shape)});
    machine.results.back().timings.push_back(timing_of(result));
  }
  if (machine.results.empty()) throw Error("it has no results");
  return machine;
}

}  // namespace

OtherMachine read_bench_file(const std::string& path) {
  std::ifstream file(path);
  file.peek();  // which fails for a folder
  if (!file) throw Error(fmt::format("cannot read {}: {}", printable(path), std::strerror(errno)));
  try {
    return machine_of(nlohmann::json::parse(file));
  } catch (const nlohmann::json::exception&) {
    throw Error(
        fmt::format("{} is not what `gatework bench --json` prints; save that on the other machine",
                    printable(path)));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", printable(path), error.what()));
  }
}

}  // namespace gatework::cli
