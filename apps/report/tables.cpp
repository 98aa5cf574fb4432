#include "report/tables.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "gatework/kernels/wording.hpp"

namespace gatework::report {

TextTable class_scores(const Evaluation& evaluation) {
  TextTable table = {{{"class", "precision", "recall", "F1", "rows"}}};
  for (Index k = 0; k < evaluation.confusion().classes(); ++k) {
    const ClassMetrics metrics = evaluation.confusion().of_class(k);
    table.rows.push_back({evaluation.classes()[k], percent(metrics.precision),
                          percent(metrics.recall), fmt::format("{:.4f}", metrics.f1),
                          grouped(metrics.support)});
  }
  return table;
}

TextTable confusion_table(const Evaluation& evaluation) {
  const ConfusionMatrix& confusion = evaluation.confusion();
  if (confusion.classes() > 20) {
    return {{{"The confusion matrix is too wide" +
              advice("; {} has it.", {setting::whole_confusion.name()})}}};
  }
  TextTable table = {{{"actual \\ predicted"}}};
  for (Index actual = 0; actual < confusion.classes(); ++actual) {
    table.rows.front().push_back(evaluation.classes()[actual]);
    table.rows.push_back({evaluation.classes()[actual]});
    for (Index predicted = 0; predicted < confusion.classes(); ++predicted) {
      table.rows.back().push_back(grouped(confusion.count(actual, predicted)));
    }
  }
  return table;
}

void print_metrics(std::string_view title, const Evaluation& evaluation, std::string_view noun) {
  const ConfusionMatrix& confusion = evaluation.confusion();
  const auto [low, high] = confusion.accuracy_interval();
  const std::optional<double> auc = evaluation.outcomes().auc();
  fmt::print("{} {} on {} (95% interval {} to {}); the majority class is {}\n", title,
             percent(confusion.accuracy()), counted(confusion.total(), noun), percent(low),
             percent(high), percent(confusion.majority_rate()));
  fmt::print("macro F1 {:.4f}, {}log loss {:.4f}, calibration error {}\n\n", confusion.macro_f1(),
             auc ? fmt::format("AUC {:.4f}, ", *auc) : "", evaluation.outcomes().log_loss(),
             percent(evaluation.outcomes().calibration_error()));
  print(class_scores(evaluation));
  fmt::print("\n");
  print(confusion_table(evaluation));
}

TextTable leaderboard_table(std::span<const Standing> standings) {
  TextTable table = {{{"learner", "accuracy", "deviation", "seconds a fold"}}};
  for (const Standing& standing : standings) {
    table.rows.push_back({std::string(name_of(standing.kind)), percent(standing.accuracy),
                          percent(standing.deviation), fmt::format("{:.3f}", standing.seconds)});
  }
  return table;
}

TextTable comparison_table(const Comparison& comparison) {
  TextTable table = {{{"recipe", "accuracy", "95% interval", "macro F1", "validation", "training",
                       "texts/s", "size"}}};
  for (const Entry& entry : comparison.entries) {
    const ConfusionMatrix& confusion = entry.test.confusion();
    const auto [low, high] = confusion.accuracy_interval();
    const bool won = comparison.best && &entry == &comparison.entries[comparison.winner];
    const bool is_trained = entry.bytes > 0;
    table.rows.push_back({entry.name + (won ? " *" : ""), percent(confusion.accuracy()),
                          fmt::format("{:.1f} to {:.1f}", 100 * low, 100 * high),
                          fmt::format("{:.4f}", confusion.macro_f1()),
                          entry.validation.examples > 0 ? percent(entry.validation.accuracy) : "",
                          is_trained ? fmt::format("{:.1f} s", entry.training_seconds) : "",
                          is_trained ? grouped(std::llround(entry.texts_per_second)) : "",
                          is_trained ? fmt::format("{:.2f} MB", entry.bytes / 1e6) : ""});
  }
  return table;
}

TextTable class_balance(const Exploration& exploration) {
  TextTable table = {{{"class", "rows", "share", "median tokens"}}};
  for (const ClassSummary& summary : exploration.classes) {
    table.rows.push_back({summary.label, grouped(summary.rows),
                          percent(1.0 * summary.rows / exploration.report.rows.used(), 1),
                          grouped(summary.median_tokens)});
  }
  return table;
}

TextTable audit_table(const Audit& audit, bool only_shortcuts) {
  TextTable table = {{{"feature", "rule", "accuracy"}}, 2};
  for (const Finding& finding : audit.findings) {
    if (only_shortcuts ? !finding.is_shortcut : finding.is_shortcut || table.rows.size() > 10)
      continue;
    table.rows.push_back({finding.feature(), finding.rule, percent(finding.accuracy, 1)});
  }
  return table;
}

TextTable unit_table(std::span<const LayerSurvey> layers) {
  std::vector<std::string_view> gates;  // of all the layers' cells
  for (const LayerSurvey& layer : layers) {
    for (const Quantity& gate : gates_of(layer.cell)) {
      if (!std::ranges::contains(gates, gate.name)) gates.emplace_back(gate.name);
    }
  }
  TextTable table = {{{"layer", "units", "dead"}}};
  for (const std::string_view gate : gates) {
    table.rows[0].push_back(fmt::format("{}{}", gate, gate == gates[0] ? " saturated" : ""));
  }
  table.rows[0].insert(table.rows[0].end(), {"median memory", "longest"});
  for (const LayerSurvey& layer : layers) {
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {layer.title(), grouped(std::ssize(layer.units)), grouped(layer.dead_units())};
    const Index first_gate = std::ssize(row);
    row.resize(row.size() + gates.size());
    for (const auto [place, gate] : std::views::enumerate(gates_of(layer.cell))) {
      const auto [low, high] = saturation(layer.units, place);
      const Index column = std::ranges::find(gates, gate.name) - gates.begin();
      row[first_gate + column] = fmt::format("{} + {}", percent(low, 0), percent(high, 0));
    }
    const std::vector<double> memories = layer.memory_lengths();
    for (const double steps : {memories[memories.size() / 2], memories.back()}) {
      row.push_back(fmt::format("{:.1f}", steps));
    }
  }
  return table;
}

TextTable timing_table(std::span<const ShapeTimings> results) {
  TextTable table = {{{"device", "kernels", "precision", "cell", "batch", "steps", "hidden", "ms",
                       "end to end", "tokens/s", "GFLOP/s", "of peak"}},
                     4};
  std::vector<std::string> machines = {"machine"};
  for (const ShapeTimings& result : results) {
    const LayerShape& shape = result.shape;
    for (const Timing& timing : result.timings) {
      const double rate = shape.operations() / timing.seconds;
      machines.emplace_back(timing.elsewhere ? "other" : "this");
      table.rows.push_back(
          {std::string(name_of(timing.device)), std::string(name_of(timing.schedule)),
           std::string(name_of(timing.precision)), std::string(name_of(shape.cell)),
           grouped(std::ssize(shape.lengths)),
           fmt::format("{}{}", shape.is_ragged() ? "~" : "", grouped(shape.mean_length())),
           grouped(shape.hidden), fmt::format("{:.2f}", 1e3 * timing.seconds),
           fmt::format("{:.2f}", 1e3 * timing.end_to_end_seconds),
           grouped(std::llround(shape.tokens() / timing.seconds)),
           fmt::format("{:.1f}", rate / 1e9), percent(rate / timing.peak, 0)});
      const std::optional<double> speedup = result.speedup(timing, false);
      if (timing.is_own_cpu() || !speedup) continue;
      table.rows.back().push_back(
          fmt::format("{:.1f}x ({:.1f}x)", *speedup, result.speedup(timing, true).value_or(0)));
      table.rows.front().resize(table.rows.back().size(), "speed-up (end to end)");
    }
  }
  if (!std::ranges::contains(machines, "other")) return table;
  for (auto [row, machine] : std::views::zip(table.rows, machines))
    row.insert(row.begin(), machine);
  ++table.text_columns;
  return table;
}

}  // namespace gatework::report
