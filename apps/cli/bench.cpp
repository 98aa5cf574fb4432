// gatework bench
#include <chrono>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/core/benchmark.hpp"
#include "results.hpp"
#include "text_table.hpp"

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

Index mean_length(const LayerShape& shape) {
  return std::llround(1.0 * shape.tokens() / shape.lengths.size());
}

Json to_json(const LayerShape& shape) {
  return {{"batch", shape.lengths.size()},
          {"steps", mean_length(shape)},
          {"ragged", shape.is_ragged()},
          {"hidden", shape.hidden},
          {"tokens", shape.tokens()}};
}

Json to_json(const ShapeTimings& result, const Timing& timing) {
  const double rate = result.shape.operations() / timing.seconds;
  Json json = {{"device", name_of(timing.device)}, {"kernels", name_of(timing.schedule)}};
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

void print_results(const Json& results, bool compares) {
  TextTable table = {{"device", "kernels", "batch", "steps", "hidden", "ms", "end to end",
                      "tokens/s", "GFLOP/s", "of peak"}};
  if (compares) table.front().emplace_back("speed-up (end to end)");
  for (const Json& result : results) {
    const auto number = [&](const char* key) { return result[key].get<double>(); };
    table.push_back({result["device"], result["kernels"], grouped(result["batch"]),
                     fmt::format("{}{}", result["ragged"] ? "~" : "", grouped(result["steps"])),
                     grouped(result["hidden"]), fmt::format("{:.2f}", number("train_ms")),
                     fmt::format("{:.2f}", number("end_to_end_ms")),
                     grouped(std::llround(number("tokens_per_second"))),
                     fmt::format("{:.1f}", number("gflops")),
                     fmt::format("{:.0f}%", 100 * number("share_of_peak"))});
    if (!result.contains("speedup")) continue;
    table.back().push_back(
        fmt::format("{:.1f}x ({:.1f}x)", number("speedup"), number("end_to_end_speedup")));
  }
  print_table(table, 2);
  fmt::print(
      "\nOne layer, forward plus backward. ~ marks ragged lengths with that mean. End to end adds\n"
      "sending the input to the device and fetching the output.\n");
}

std::string describe_overtaking(const Json& shape) {
  if (shape.is_null()) return "is behind the CPU even at the largest size";
  return fmt::format("is ahead from batch {}, {} steps, hidden {} upward, by amount of arithmetic",
                     grouped(shape["batch"]), grouped(shape["steps"]), grouped(shape["hidden"]));
}

}  // namespace

void run(const Bench& command) {
  const CudaStatus cuda = command.compute.device == Device::cpu
                              ? CudaStatus{false, "--device cpu was given"}
                              : find_cuda();
  const std::vector<LayerShape> shapes = shapes_for(command);
  const std::vector<BackendSettings> backends = backends_for(command.compute, cuda);
  const bool compares = cuda.usable && !command.compute.device;
  const std::string cpu = fmt::format(
      "{}, {}, {}", processor_name(), default_instruction_set(),
      counted(command.compute.threads > 0 ? command.compute.threads : default_threads(), "thread"));

  Json report = {
      {"cpu", cpu}, {cuda.usable ? "gpu" : "no_gpu", cuda.description}, {"results", Json::array()}};
  std::vector<ShapeTimings> results;
  {
    Console console(command.output);
    std::size_t done = 0;
    const auto start = std::chrono::steady_clock::now();
    results = run_benchmark(shapes, backends, command.seconds, [&](const ShapeTimings& result) {
      for (const Timing& timing : result.timings)
        report["results"].push_back(to_json(result, timing));
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      ++done;
      console.show({"timing", 1.0 * done / shapes.size(), elapsed.count(), counted(done, "size")});
    });
  }
  for (const bool end_to_end : {false, true}) {
    const std::optional<LayerShape> shape = gpu_overtakes(results, end_to_end);
    if (compares)
      report["gpu_overtakes"][end_to_end ? "end_to_end" : "on_device"] =
          shape ? to_json(*shape) : Json();
  }
  if (command.output.json) return print_json(report);

  fmt::print("CPU: {}\nGPU: {}{}\n\n", cpu, cuda.usable ? "" : "not timed, as ", cuda.description);
  print_results(report["results"], compares);
  if (!compares) return;
  fmt::print("The GPU {}.\nEnd to end, it {}.\n",
             describe_overtaking(report["gpu_overtakes"]["on_device"]),
             describe_overtaking(report["gpu_overtakes"]["end_to_end"]));
}

}  // namespace gatework::cli
