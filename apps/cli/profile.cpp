// gatework profile
#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "gatework/core/replacement_file.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/nlp/profiling.hpp"
#include "tasks.hpp"

namespace gatework::cli {
namespace {

constexpr std::string_view trace_sign = R"({"otherData":{"made_by":"gatework"},)";

// By layer, in the order of their first phases, with those that are in no layer last.
std::vector<Phase> in_order(std::vector<Phase> phases) {
  std::map<std::string, Index> places = {{"", std::ssize(phases)}};
  for (const Phase& phase : phases) places.emplace(phase.layer, std::ssize(places) - 1);
  std::ranges::stable_sort(phases, {}, [&](const Phase& phase) { return places[phase.layer]; });
  return phases;
}

double seconds_in(const TrainingProfile& run, std::string_view group = {}) {
  double seconds = 0;
  for (const Phase& phase : run.profile.phases) {
    if (phase.name.starts_with(group)) seconds += phase.seconds;
  }
  return seconds;
}

std::string milliseconds(double seconds) { return fmt::format("{:.1f}", 1e3 * seconds); }

void print_phases(const TrainingProfile& run, Device device) {
  const double wall = run.profile.wall_seconds;
  fmt::print(
      "{} kernels on {} in {}: {} and {} in {} ms, of which the rows below have {}; "
      "the peak is {:.0f} GFLOP/s\n",
      name_of(run.schedule), name_of(device), name_of(run.precision), counted(run.rows, "row"),
      counted(run.tokens, "token"), milliseconds(wall), percent(seconds_in(run) / wall, 1),
      run.peak / 1e9);
  TextTable table = {
      {{"layer", "phase", "ms", "share", "calls", "GFLOP/s", "of peak", "imbalance", "MiB"}}, 2};
  for (const Phase& phase : in_order(run.profile.phases)) {
    const double rate = phase.operations / phase.seconds;
    const auto only_if = [](bool is_known, const std::string& text) {
      return is_known ? text : "";
    };
    table.rows.push_back(
        {phase.layer, phase.name, only_if(phase.calls > 0, milliseconds(phase.seconds)),
         only_if(phase.calls > 0, percent(phase.seconds / wall, 1)),
         only_if(phase.calls > 0, grouped(phase.calls)),
         only_if(rate > 0, fmt::format("{:.1f}", rate / 1e9)),
         only_if(rate > 0, percent(rate / run.peak, 0)),
         only_if(phase.slowest_thread > 0, percent(phase.imbalance(), 0)),
         only_if(phase.bytes > 0, fmt::format("{:.1f}", phase.bytes / 1048576.0))});
  }
  print(table);
  fmt::print("\n");
}

void print_side_by_side(const TrainingProfile& fused, const TrainingProfile& stepwise) {
  TextTable table = {{{"over all layers", "fused, ms", "stepwise, ms", "ratio"}}};
  for (const std::string_view group : {"input projection", "recurrence", "BPTT", "weight gradients",
                                       "input gradient", "optimiser", "data", ""}) {
    const double fast = seconds_in(fused, group);
    const double slow = seconds_in(stepwise, group);
    if (fast == 0) continue;
    table.rows.push_back({std::string(group.empty() ? "everything" : group), milliseconds(fast),
                          milliseconds(slow), fmt::format("{:.2f}x", slow / fast)});
  }
  print(table);
}

Json describe(const TrainingProfile& run, Device device) {
  Json json = {{"device", name_of(device)},
               {"kernels", name_of(run.schedule)},
               {"precision", name_of(run.precision)},
               {"rows", run.rows},
               {"tokens", run.tokens},
               {"seconds", run.profile.wall_seconds},
               {"peak_gflops", run.peak / 1e9}};
  for (const Phase& phase : in_order(run.profile.phases)) {
    const double rate = phase.seconds > 0 ? phase.operations / phase.seconds : 0;
    json["phases"].push_back({{"layer", phase.layer},
                              {"phase", phase.name},
                              {"seconds", phase.seconds},
                              {"calls", phase.calls},
                              {"gflops", rate / 1e9},
                              {"share_of_peak", rate / run.peak},
                              {"imbalance", phase.imbalance()},
                              {"bytes", phase.bytes}});
  }
  return json;
}

// In the trace event format, with a track for each schedule.
Json trace_of(std::span<const TrainingProfile> runs) {
  Json trace = {{"otherData", {{"made_by", "gatework"}}}};
  Json& events = trace["traceEvents"];
  for (std::size_t track = 1; const TrainingProfile& run : runs) {
    const auto add = [&](const char* kind, const std::string& name) -> Json& {
      return events.emplace_back(Json{{"ph", kind}, {"pid", 1}, {"tid", track}, {"name", name}});
    };
    add("M", "thread_name")["args"] = {{"name", name_of(run.schedule)}};
    for (const auto& [phase, start, seconds] : run.profile.timeline) {
      // Both ends are rounded alike, so that no two overlap.
      const double from = std::round(1e9 * start);
      Json& slice = add("X", run.profile.phases[phase].title());
      slice["ts"] = from / 1e3;
      slice["dur"] = std::max(std::round(1e9 * (start + seconds)) - from - 2, 0.0) / 1e3;
    }
    ++track;
  }
  return trace;
}

}  // namespace

void run(const Profile& command) {
  require_classifier_recipe("profile", command.recipe.name);
  Console console(command.output);
  if (!command.trace.empty()) check_replaceable(command.trace, trace_sign, "a trace");
  const Recipe recipe = command.recipe.load();
  require_layers(recipe);
  DataSources sources = command.data;
  sources.valid_fraction = sources.test_fraction = 0;
  // On the device that `train` would take.
  const auto first =
      command.compute.open([&] { return training_operations(recipe, bytes_in(sources.train)); });
  const TrainingData data = read_training_data(sources, recipe, first.get(), console.tasks());
  console.report(data.reports.front());

  std::vector<TrainingProfile> runs = {profile_training(data, *first, command.tokens)};
  if (!command.compute.schedule && runs.front().schedule == Schedule::fused) {
    ComputeFlags textbook = command.compute;
    textbook.device = first->device();
    textbook.schedule = Schedule::stepwise;
    runs.push_back(profile_training(data, *textbook.open(), command.tokens));
  }
  Json json;
  for (const TrainingProfile& run : runs) {
    json["results"].push_back(describe(run, first->device()));
    if (!command.output.json) print_phases(run, first->device());
  }
  if (command.output.json) print_json(json);
  if (!command.output.json && runs.size() == 2) print_side_by_side(runs[0], runs[1]);
  if (command.trace.empty()) return;
  replace_file(command.trace, report::dump(trace_of(runs)) + '\n');
  flush_results();
  console.note(fmt::format("wrote {}, for https://ui.perfetto.dev", printable(command.trace)));
}

}  // namespace gatework::cli
