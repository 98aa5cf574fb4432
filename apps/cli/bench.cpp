// gatework bench
#include <chrono>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/core/benchmark.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"
#include "results.hpp"

namespace gatework::cli {
namespace {

std::vector<LayerShape> shapes_for(const Bench& command) {
  if (command.batches.empty() && command.steps.empty() && command.hidden.empty() &&
      command.lengths.empty()) {
    return standard_shapes();
  }
  const auto or_else = [](const std::vector<int>& given, int usual) {
    return given.empty() ? std::vector{usual} : given;
  };
  std::vector<LayerShape> shapes;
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

Json to_json(const LayerShape& shape) {
  return {{"batch", shape.lengths.size()},
          {"steps", shape.mean_length()},
          {"ragged", shape.is_ragged()},
          {"hidden", shape.hidden},
          {"tokens", shape.tokens()}};
}

Json to_json(const ShapeTimings& result, const Timing& timing) {
  const double rate = result.shape.operations() / timing.seconds;
  Json json = {{"device", name_of(timing.device)},
               {"kernels", name_of(timing.schedule)},
               {"precision", name_of(timing.precision)}};
  json.update(to_json(result.shape));
  json.update({{"train_ms", 1e3 * timing.seconds},
               {"end_to_end_ms", 1e3 * timing.end_to_end_seconds},
               {"tokens_per_second", result.shape.tokens() / timing.seconds},
               {"gflops", rate / 1e9},
               {"peak_gflops", timing.peak / 1e9},
               {"share_of_peak", rate / timing.peak}});
  if (timing.device == Device::cpu) return json;
  if (const auto speedup = result.speedup(timing, false)) json["speedup"] = *speedup;
  if (const auto speedup = result.speedup(timing, true)) json["end_to_end_speedup"] = *speedup;
  return json;
}

Json to_json(const report::BenchmarkRun& run, const CudaStatus& cuda) {
  Json json = {{"cpu", run.cpu},
               {cuda.usable ? "gpu" : "no_gpu", cuda.description},
               {"results", Json::array()}};
  for (const ShapeTimings& result : run.results) {
    for (const Timing& timing : result.timings) json["results"].push_back(to_json(result, timing));
  }
  if (!run.compares) return json;
  for (const bool end_to_end : {false, true}) {
    const std::optional<LayerShape> shape = gpu_overtakes(run.results, end_to_end);
    json["gpu_overtakes"][end_to_end ? "end_to_end" : "on_device"] =
        shape ? to_json(*shape) : Json();
  }
  return json;
}

}  // namespace

void run(const Bench& command) {
  const CudaStatus cuda = command.compute.device == Device::cpu
                              ? CudaStatus{false, "--device cpu was given"}
                              : find_cuda();
  const std::vector<LayerShape> shapes = shapes_for(command);
  const std::vector<BackendSettings> backends = backends_for(command.compute, cuda);
  Console console(command.output);
  std::size_t done = 0;
  const auto start = std::chrono::steady_clock::now();
  const auto results = run_benchmark(shapes, backends, command.seconds, [&](const ShapeTimings&) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    ++done;
    console.show({"timing", 1.0 * done / shapes.size(), elapsed.count(), counted(done, "size")});
  });

  const int threads = command.compute.threads > 0 ? command.compute.threads : default_threads();
  const report::BenchmarkRun run = {
      .results = results,
      .cpu = fmt::format("{}, {}, {}", processor_name(), default_instruction_set(),
                         counted(threads, "thread")),
      .gpu = (cuda.usable ? "" : "not timed, as ") + cuda.description,
      .compares = cuda.usable && !command.compute.device};
  if (command.output.json) {
    print_json(to_json(run, cuda));
  } else {
    fmt::print("CPU: {}\nGPU: {}\n\n", run.cpu, run.gpu);
    print(report::timing_table(results));
    fmt::print("\n{}\n", report::timing_legend);
    if (run.compares) fmt::print("{}\n", report::describe_overtaking(results));
  }
  if (console.wants_page()) console.write(report::bench_page(run, command.output.command_line));
}

}  // namespace gatework::cli
