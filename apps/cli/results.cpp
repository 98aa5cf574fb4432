#include "results.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "gatework/kernels/devices.hpp"
#include "gatework/nlp/printable.hpp"
#include "text_table.hpp"

namespace gatework::cli {

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(-1, ' ', true, Json::error_handler_t::replace));
}

Json to_json(const ReadReport& report) {
  return {{"read", report.rows.read},
          {"used", report.rows.used()},
          {"skipped", report.rows.skipped()},
          {"cut", report.cut_rows}};
}

Json to_json(const ConfusionMatrix& confusion, const std::vector<std::string>& classes) {
  Json json = {
      {"accuracy", confusion.accuracy()}, {"macro_f1", confusion.macro_f1()}, {"labels", classes}};
  for (Index actual = 0; actual < confusion.classes(); ++actual) {
    const ClassMetrics metrics = confusion.of_class(actual);
    json["classes"][classes[actual]] = {{"precision", metrics.precision},
                                        {"recall", metrics.recall},
                                        {"f1", metrics.f1},
                                        {"rows", metrics.support}};
    for (Index predicted = 0; predicted < confusion.classes(); ++predicted) {
      json["confusion"][actual].push_back(confusion.count(actual, predicted));
    }
  }
  return json;
}

Json describe_backend(const Classifier& classifier) {
  return {{"device", name_of(classifier.network().backend().device())},
          {"kernels", name_of(classifier.network().schedule())}};
}

void print_metrics(std::string_view title, const ConfusionMatrix& confusion,
                   const std::vector<std::string>& classes) {
  fmt::print("{} {} on {}, macro F1 {:.4f}\n\n", title, percent(confusion.accuracy()),
             counted(confusion.total(), "row"), confusion.macro_f1());
  TextTable scores = {{"class", "precision", "recall", "F1", "rows"}};
  TextTable counts = {{"actual \\ predicted"}};
  for (Index actual = 0; actual < confusion.classes(); ++actual) {
    const std::string name = printable(classes[actual]);
    const ClassMetrics metrics = confusion.of_class(actual);
    scores.push_back({name, percent(metrics.precision), percent(metrics.recall),
                      fmt::format("{:.4f}", metrics.f1), grouped(metrics.support)});
    counts.front().push_back(name);
    counts.push_back({name});
    for (Index predicted = 0; predicted < confusion.classes(); ++predicted) {
      counts.back().push_back(grouped(confusion.count(actual, predicted)));
    }
  }
  print_table(scores);
  fmt::print("\n");
  if (classes.size() > 20) return fmt::print("The confusion matrix is too wide; --json has it.\n");
  print_table(counts);
}

}  // namespace gatework::cli
