// gatework eval
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "results.hpp"

namespace gatework::cli {

void run(const Eval& command) {
  Console console(command.output);
  const auto backend = command.compute.open();
  Classifier classifier = Classifier::load(command.model, *backend);
  const Evaluation result = classifier.evaluate(command.data, command.read);
  console.report(result.report);
  if (!command.output.json)
    return print_metrics("accuracy", result.confusion, classifier.classes());
  Json json = describe_backend(classifier);
  json["rows"] = to_json(result.report);
  json.update(to_json(result.confusion, classifier.classes()));
  print_json(json);
}

}  // namespace gatework::cli
