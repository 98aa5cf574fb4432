// gatework predict
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/nlp/printable.hpp"
#include "results.hpp"

namespace gatework::cli {
namespace {

const char* warning_of(const Prediction& prediction) {
  if (prediction.uninformed) {
    return "the text has no word that the model knows, so this is the class's share in training";
  }
  return prediction.cut ? "the text was cut short at the model's token limit" : nullptr;
}

void print(const Prediction& prediction, const std::vector<std::string>& classes, bool as_json) {
  const char* warning = warning_of(prediction);
  if (!as_json) {
    return fmt::print("{}\t{}{}{}\n", printable(classes[prediction.label]),
                      percent(prediction.probabilities[prediction.label]),
                      warning == nullptr ? "" : "\t", warning == nullptr ? "" : warning);
  }
  Json json = {{"label", classes[prediction.label]}};
  for (std::size_t k = 0; k < classes.size(); ++k) {
    json["probabilities"][classes[k]] = prediction.probabilities[k];
  }
  if (warning != nullptr) json["warning"] = warning;
  print_json(json);
}

}  // namespace

void run(const Predict& command) {
  ComputeFlags compute = command.compute;
  // The CPU answers one text long before a GPU has started.
  if (!command.inputs.empty()) compute.device = compute.device.value_or(Device::cpu);
  const auto backend = compute.open();
  Classifier classifier = Classifier::load(command.model, *backend);
  const auto show = [&](const Prediction& prediction) {
    print(prediction, classifier.classes(), command.output.json);
  };
  if (!command.inputs.empty()) {
    const std::vector<std::string_view> texts(command.inputs.begin(), command.inputs.end());
    return show(classifier.predict(texts));
  }
  const ReadReport report = classifier.predict(command.data, command.read, show);
  std::fflush(stdout);
  Console(command.output).report(report);
}

}  // namespace gatework::cli
