// gatework eval, for a text classifier
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "report/pages.hpp"
#include "report/tables.hpp"
#include "tasks.hpp"

namespace gatework::cli {

void evaluate_classifier(const Eval& command) {
  Console console(command.output);
  const auto backend = command.open_for(command.data);
  Classifier classifier = console.load(command.model, command.encoder, *backend);
  console.note_precision(classifier);
  const Evaluation result = classifier.evaluate(command.data, command.read);
  console.report(result.report);
  if (command.output.json) {
    Json json = report::describe_backend(classifier);
    json["rows"] = to_json(result.report);
    json["label_map"] = result.report.model_map;
    json.update(to_json(result));
    print_json(json);
  } else {
    report::print_metrics("accuracy", result);
  }
  console.warn_all(result.warnings());
  if (!console.wants_page()) return;
  console.write(report::evaluation_page(classifier, result, command.output.command_line));
}

}  // namespace gatework::cli
