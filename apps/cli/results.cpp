#include "results.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "report/tables.hpp"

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

Json to_json(const Audit& audit) {
  constexpr const char* kinds[] = {"token", "column", "capitals", "length"};
  Json shortcuts = Json::array();
  for (const Finding& finding : audit.findings) {
    if (!finding.is_shortcut) continue;
    shortcuts.push_back({{"feature", finding.feature()},
                         {"accuracy", finding.accuracy},
                         {"kind", kinds[static_cast<int>(finding.kind)]},
                         {"name", finding.name},
                         {"rule", finding.rule}});
  }
  return shortcuts;
}

Json to_json(const Evaluation& evaluation) {
  const ConfusionMatrix& confusion = evaluation.confusion();
  const std::vector<std::string>& classes = evaluation.classes();
  const std::optional<double> auc = evaluation.outcomes().auc();
  Json json = {{"accuracy", confusion.accuracy()},
               {"accuracy_interval", confusion.accuracy_interval()},
               {"majority_rate", confusion.majority_rate()},
               {"macro_f1", confusion.macro_f1()},
               {"auc", auc ? Json(*auc) : Json()},
               {"log_loss", evaluation.outcomes().log_loss()},
               {"calibration_error", evaluation.outcomes().calibration_error()},
               {"warnings", evaluation.warnings()},
               {"labels", classes}};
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

void print_metrics(std::string_view title, const Evaluation& evaluation) {
  const ConfusionMatrix& confusion = evaluation.confusion();
  const auto [low, high] = confusion.accuracy_interval();
  const std::optional<double> auc = evaluation.outcomes().auc();
  fmt::print("{} {} on {} (95% interval {} to {}); the majority class is {}\n", title,
             percent(confusion.accuracy()), counted(confusion.total(), "row"), percent(low),
             percent(high), percent(confusion.majority_rate()));
  fmt::print("macro F1 {:.4f}, {}log loss {:.4f}, calibration error {}\n\n", confusion.macro_f1(),
             auc ? fmt::format("AUC {:.4f}, ", *auc) : "", evaluation.outcomes().log_loss(),
             percent(evaluation.outcomes().calibration_error()));
  print(report::class_scores(evaluation));
  fmt::print("\n");
  print(report::confusion_table(evaluation));
}

}  // namespace gatework::cli
