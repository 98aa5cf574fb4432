#include "report/json.hpp"

#include <nlohmann/json.hpp>

#include "gatework/io/unicode.hpp"
#include "report/sentences.hpp"

namespace gatework::report {
namespace {

Json label_json(const DataSchema& schema, std::size_t k) {
  const LabelValue label =
      label_value(schema.classes[k], schema.label_type).value_or(schema.classes[k]);
  return std::visit([](const auto& value) { return Json(value); }, label);
}

}  // namespace

std::string dump(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Json describe_backend(const Classifier& classifier) {
  const Model& model = classifier.models().front();
  const Network* network = model.scorer->network();
  const bool is_on_host = network == nullptr && model.featurizer->encoder() == nullptr;
  return {{"device", name_of(is_on_host ? Device::cpu : classifier.backend().device())},
          {"kernels",
           name_of(network == nullptr ? classifier.backend().schedule(1) : network->schedule())},
          {"precision", name_of(classifier.precision())}};
}

Json describe_backend(const Network& network) {
  return {{"device", name_of(network.backend().device())},
          {"kernels", name_of(network.schedule())},
          {"precision", name_of(network.precision())}};
}

Json describe_training(const Network& network, std::vector<EpochReport> history,
                       const TrainingSettings& settings, TaskKind task) {
  Json json = describe_backend(network);
  if (!history.empty()) json["kept_epoch"] = kept_epoch(history, settings).epoch;
  json.update(to_json(Learning{std::move(history)}));
  if (has_accuracy(task)) return json;
  for (Json& epoch : json["history"]) {
    for (const char* key : {"accuracy", "valid_accuracy"}) epoch.erase(key);
  }
  return json;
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

Json to_json(const Learning& learning) {
  Json json = {{"history", Json::array()}};
  for (const EpochReport& epoch : learning.history) {
    Json& entry = json["history"].emplace_back(Json{{"epoch", epoch.epoch},
                                                    {"loss", epoch.training.loss},
                                                    {"accuracy", epoch.training.accuracy},
                                                    {"tokens", epoch.positions},
                                                    {"seconds", epoch.seconds}});
    if (epoch.validation) {
      entry["valid_loss"] = epoch.validation->loss;
      entry["valid_accuracy"] = epoch.validation->accuracy;
    }
    for (const auto& [layer, gradient, update] : epoch.layers) {
      entry["layers"][layer] = {{"gradient_norm", gradient}, {"update_norm", update}};
    }
  }
  for (const Standing& standing : learning.leaderboard) {
    json["leaderboard"].push_back({{"name", name_of(standing.kind)},
                                   {"accuracy", standing.accuracy},
                                   {"deviation", standing.deviation},
                                   {"seconds", standing.seconds}});
  }
  return json;
}

Json to_json(const Prediction& prediction, const DataSchema& schema, Precision precision) {
  const std::vector<std::string>& classes = schema.classes;
  Json json = {{"label", label_json(schema, prediction.label)}};
  // Appended, since `[]` would search all the earlier names.
  auto& probabilities = (json["probabilities"] = Json::object()).get_ref<Json::object_t&>();
  probabilities.reserve(classes.size());
  for (std::size_t k = 0; k < classes.size(); ++k) {
    probabilities.emplace_back(classes[k], prediction.probabilities[k]);
  }
  json["precision"] = name_of(precision);
  if (const char* warning = warning_of(prediction)) json["warning"] = warning;
  return json;
}

Json to_json(const Prediction& prediction, const Classifier& classifier) {
  return to_json(prediction, classifier.schema(), classifier.precision());
}

Json to_json(const Explanation& explanation, const Texts& by_column, const Classifier& classifier) {
  Json words = Json::array();
  Span counted;  // how far into a column the characters have been counted
  Index characters = 0;
  for (const auto& [span, weight] : explanation.words) {
    if (span.column != counted.column) characters = (counted = {span.column}).bytes.end;
    const std::string_view text = by_column[span.column];
    const auto count_to = [&](Index end) {
      const Index begin = std::exchange(counted.bytes.end, end);
      return characters += std::count_if(text.begin() + begin, text.begin() + end,
                                         std::not_fn(unicode::is_continuation));
    };
    words.push_back({{"text", text.substr(span.bytes.begin, span.bytes.size())},
                     {"column", classifier.schema().text[span.column]},
                     {"start", count_to(span.bytes.begin)},
                     {"end", count_to(span.bytes.end)},
                     {"weight", weight}});
  }
  Json json = to_json(explanation.prediction, classifier);
  json["explanation"] = {{"against", label_json(classifier.schema(), explanation.rival)},
                         {"baseline", explanation.baseline},
                         {"unknown_share", explanation.unknown_share},
                         {"words", std::move(words)}};
  return json;
}

}  // namespace gatework::report
