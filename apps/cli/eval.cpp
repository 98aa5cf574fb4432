// gatework eval
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "report/pages.hpp"
#include "report/tables.hpp"

namespace gatework::cli {

void run(const Eval& command) {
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
  for (const std::string& warning : result.warnings()) console.warn(warning);
  if (!console.wants_page()) return;
  console.write(report::evaluation_page(classifier, result, command.output.command_line));
}

}  // namespace gatework::cli
