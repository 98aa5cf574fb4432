#include "results.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"

namespace gatework::cli {

void print_json(const Json& json) { fmt::print("{}\n", report::dump(json)); }

Json describe_backend(const Classifier& classifier) {
  const Model& model = classifier.models().front();
  const Network* network = model.scorer->network();
  const bool is_on_host = network == nullptr && model.featurizer->encoder() == nullptr;
  return {{"device", name_of(is_on_host ? Device::cpu : classifier.backend().device())},
          {"kernels",
           name_of(network == nullptr ? classifier.backend().schedule(1) : network->schedule())},
          {"precision", name_of(classifier.precision())}};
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
