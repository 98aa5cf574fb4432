// gatework bench
#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <ranges>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/core/benchmark.hpp"
#include "gatework/io/printable.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"

namespace gatework::cli {
namespace {

// What `gatework bench --json` printed on another machine.
struct OtherMachine {
  std::string cpu;  // safe to print
  std::string gpu;
  std::vector<ShapeTimings> results;  // all marked as `elsewhere`
};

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
  if (name == name_of(first)) return first;
  if (name == name_of(second)) return second;
  throw Error(fmt::format("{} must be {} or {}", key, name_of(first), name_of(second)));
}

LayerShape shape_of(const nlohmann::json& result) {
  LayerShape shape = {.hidden = size_of(result.at("hidden"), "hidden"),
                      .cell = cell_named(result.value("cell", "lstm"))};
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

std::vector<LayerShape> sizes_for(const Bench& command) {
  if (command.batches.empty() && command.steps.empty() && command.hidden.empty() &&
      command.lengths.empty()) {
    return standard_shapes();
  }
  std::vector<LayerShape> shapes;
  const auto or_else = [](const std::vector<int>& given, int usual) {
    return given.empty() ? std::vector{usual} : given;
  };
  for (const int hidden : or_else(command.hidden, 128)) {
    for (const std::vector<int>& lengths : command.lengths) shapes.push_back({lengths, hidden});
    if (!command.lengths.empty()) continue;
    for (const int batch : or_else(command.batches, 64)) {
      for (const int steps : or_else(command.steps, 50)) {
        shapes.push_back({std::vector(batch, steps), hidden});
        const LayerShape ragged = {ragged_lengths(batch, steps), hidden};
        if (ragged.is_ragged()) shapes.push_back(ragged);
      }
    }
  }
  return shapes;
}

std::vector<LayerShape> shapes_for(const Bench& command, const OtherMachine& other) {
  std::vector shapes(std::from_range, std::views::transform(other.results, &ShapeTimings::shape));
  if (!shapes.empty()) return shapes;
  for (const LayerShape& size : sizes_for(command)) {
    for (const std::string& cell : command.cells) {
      shapes.push_back({size.lengths, size.hidden, cell_named(cell)});
    }
  }
  return shapes;
}

CudaStatus gpu_to_time(const Bench& command) {
  if (command.compute.device == Device::cpu) return {false, "--device cpu was given"};
  if (!command.compute.device && !command.other_machine.empty())
    return {false, "--compare was given"};
  return find_cuda();
}

bool has_cpu_and_gpu(const ShapeTimings& result) {
  return std::ranges::any_of(result.timings, &Timing::is_own_cpu) &&
         std::ranges::contains(result.timings, Device::cuda, &Timing::device);
}

std::vector<BackendSettings> backends_for(const ComputeFlags& flags, const CudaStatus& cuda) {
  std::vector<BackendSettings> backends;
  for (const Device device : {Device::cpu, Device::cuda}) {
    if (flags.device ? device != *flags.device : device == Device::cuda && !cuda.usable) continue;
    for (const Schedule schedule : {Schedule::fused, Schedule::stepwise}) {
      if (flags.schedule.value_or(schedule) == schedule)
        backends.push_back(flags.settings(device, schedule));
    }
  }
  return backends;
}

Json json_of(const LayerShape& shape) {
  Json json = {{"cell", name_of(shape.cell)},  {"batch", shape.lengths.size()},
               {"steps", shape.mean_length()}, {"ragged", shape.is_ragged()},
               {"hidden", shape.hidden},       {"tokens", shape.tokens()}};
  if (shape.is_ragged()) json["lengths"] = shape.lengths;
  return json;
}

Json json_of(const ShapeTimings& result, const Timing& timing) {
  const double rate = result.shape.operations() / timing.seconds;
  Json json = {{"machine", timing.elsewhere ? "other" : "this"},
               {"device", name_of(timing.device)},
               {"kernels", name_of(timing.schedule)},
               {"precision", name_of(timing.precision)}};
  json.update(json_of(result.shape));
  json.update({{"train_ms", 1e3 * timing.seconds},
               {"end_to_end_ms", 1e3 * timing.end_to_end_seconds},
               {"tokens_per_second", result.shape.tokens() / timing.seconds},
               {"gflops", rate / 1e9},
               {"peak_gflops", timing.peak / 1e9},
               {"share_of_peak", rate / timing.peak}});
  if (timing.is_own_cpu()) return json;
  if (const auto speedup = result.speedup(timing, false)) json["speedup"] = *speedup;
  if (const auto speedup = result.speedup(timing, true)) json["end_to_end_speedup"] = *speedup;
  return json;
}

Json json_of(const report::BenchmarkRun& run, const CudaStatus& cuda) {
  Json json = {{"cpu", run.cpu},
               {cuda.usable ? "gpu" : "no_gpu", cuda.description},
               {"results", Json::array()}};
  for (const ShapeTimings& result : run.results) {
    for (const Timing& timing : result.timings) json["results"].push_back(json_of(result, timing));
  }
  if (!run.other_cpu.empty()) json["other"] = {{"cpu", run.other_cpu}, {"gpu", run.other_gpu}};
  if (!run.compares) return json;
  for (const bool end_to_end : {false, true}) {
    const std::optional<LayerShape> shape = gpu_overtakes(run.results, end_to_end);
    json["gpu_overtakes"][end_to_end ? "end_to_end" : "on_device"] =
        shape ? json_of(*shape) : Json();
  }
  return json;
}

}  // namespace

void run(const Bench& command) {
  const OtherMachine other =
      command.other_machine.empty() ? OtherMachine{} : read_bench_file(command.other_machine);
  const CudaStatus cuda = gpu_to_time(command);
  const std::vector<LayerShape> shapes = shapes_for(command, other);
  const std::vector<BackendSettings> backends = backends_for(command.compute, cuda);
  Console console(command.output);
  std::size_t done = 0;
  const auto start = std::chrono::steady_clock::now();
  auto results = run_benchmark(shapes, backends, command.seconds, [&](const ShapeTimings&) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    ++done;
    console.show({"timing", 1.0 * done / shapes.size(), elapsed.count(), counted(done, "size")});
  });
  for (auto [ours, theirs] : std::views::zip(results, other.results))
    ours.timings.append_range(theirs.timings);

  const int threads = command.compute.threads > 0 ? command.compute.threads : default_threads();
  const report::BenchmarkRun run = {
      .results = results,
      .cpu = fmt::format("{}, {}, {}", processor_name(), default_instruction_set(),
                         counted(threads, "thread")),
      .gpu = (cuda.usable ? "" : "not timed, as ") + cuda.description,
      .compares = std::ranges::any_of(results, has_cpu_and_gpu),
      .other_cpu = other.cpu,
      .other_gpu = other.gpu};
  if (command.output.json) {
    print_json(json_of(run, cuda));
  } else {
    fmt::print("CPU: {}\nGPU: {}\n", run.cpu, run.gpu);
    if (!other.results.empty()) {
      fmt::print("Other machine's CPU: {}\nOther machine's GPU: {}\n", other.cpu, other.gpu);
    }
    fmt::print("\n");
    print(report::timing_table(results));
    fmt::print("\n{}\n", report::timing_legend);
    if (run.compares) fmt::print("{}\n", report::describe_overtaking(results));
  }
  if (console.wants_page()) console.write(report::bench_page(run, command.output.command_line));
}

}  // namespace gatework::cli
