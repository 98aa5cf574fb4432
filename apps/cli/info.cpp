// gatework info
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "report/sentences.hpp"
#include "report/text_table.hpp"
#include "tasks.hpp"

namespace gatework::cli {
namespace {

void add_layers(const Network& network, Json& json) {
  for (const LayerSummary& layer : network.summary()) {
    json["layers"].push_back({{"name", layer.name},
                              {"width", layer.output.width},
                              {"parameters", layer.parameter_count()}});
  }
}

std::vector<std::string> training_fact(const TrainingSettings& training) {
  return {"training",
          fmt::format("{}{}, batch size {}, learning rate {}, seed {}",
                      training.patience > 0 ? "at most " : "", counted(training.epochs, "epoch"),
                      training.batch_size, training.adam.learning_rate, training.seed)};
}

Json describe(const Model& model) {
  Json json = {{"recipe", format_recipe(model.recipe)},
               {"vocabulary", model.dictionary().entries()},
               {"vote_weights", model.scorer->calibration().weights()},
               {"parameters", model.scorer->parameters()},
               {"layers", Json::array()}};
  if (model.scorer->network() != nullptr) add_layers(*model.scorer->network(), json);
  return json;
}

void print_model_json(const Classifier& classifier) {
  Json json = {{"name", classifier.name()}, {"text_columns", classifier.schema().text}};
  json["precision"] = name_of(classifier.precision());
  add_class_facts(classifier.schema(), classifier.class_rows(), classifier.scorecard(), json);
  if (classifier.models().size() == 1) {
    json.update(describe(classifier.models().front()));
  } else {
    json["blend_weights"] = classifier.blend_weights();
    for (const Model& model : classifier.models()) json["parts"].push_back(describe(model));
  }
  print_json(json);
}

void add_facts(const Model& model, TextTable& facts) {
  const Recipe& recipe = model.recipe;
  facts.rows.push_back({"recipe", recipe.name});
  if (recipe.find<EmbeddingRules>() == nullptr)
    facts.rows.push_back({"model", report::describe(model)});
  if (const auto* encoder = recipe.find<EncoderRules>()) {
    const std::string& revision = encoder->revision;
    facts.rows.push_back({"encoder", encoder->name + (revision.empty() ? "" : " at ") + revision});
  }
  if (model.scorer->network() != nullptr) facts.rows.push_back(training_fact(recipe.training));
  facts.rows.push_back(
      {"calibration", fmt::format("logits times {:.3g}",
                                  fmt::join(model.scorer->calibration().weights(), " and "))});
  facts.rows.push_back({"precision", std::string(name_of(model.precision()))});
  if (!recipe.text.strip.empty()) facts.rows.push_back({"strips", excerpts(recipe.text.strip)});
  if (!recipe.text.drop_words.empty())
    facts.rows.push_back({"drops", excerpts(recipe.text.drop_words)});
}

void print_layers(const Network& network) {
  TextTable layers = {{{}, {"layer", "", "output", "parameters"}}, 3};
  for (const LayerSummary& layer : network.summary()) {
    layers.rows.push_back({layer.name, layer.description, report::describe(layer.output),
                           grouped(layer.parameter_count())});
  }
  layers.rows.push_back({"total", "", "", grouped(network.parameters().count())});
  print(layers);
}

void print_model(const Classifier& classifier) {
  TextTable facts = {{{"reads", excerpts(classifier.schema().text)}}, 2};
  add_class_facts(classifier.schema(), classifier.class_rows(), classifier.scorecard(), "row",
                  facts);
  if (classifier.models().size() > 1) {
    facts.rows.push_back({"blend", fmt::format("the logits of these, times {:.3g}",
                                               fmt::join(classifier.blend_weights(), " and "))});
  }
  for (const Model& model : classifier.models()) add_facts(model, facts);
  print(facts);
  for (const Model& model : classifier.models()) {
    if (model.scorer->network() != nullptr) print_layers(*model.scorer->network());
  }
}

}  // namespace

void print_machine(bool as_json) {
  const CudaStatus cuda = find_cuda();
  if (as_json) {
    return print_json({{"version", GATEWORK_VERSION},
                       {"cpu", processor_name()},
                       {"instruction_set", default_instruction_set()},
                       {"instruction_sets", instruction_sets()},
                       {"threads", default_threads()},
                       {"memory", host_memory_limit()},
                       {"devices", cuda.usable ? Json{"cpu", "cuda"} : Json{"cpu"}},
                       {"cuda", cuda.description}});
  }
  print(TextTable{
      {{"version", GATEWORK_VERSION},
       {"cpu", processor_name()},
       {"instruction set",
        fmt::format("{} (of {})", default_instruction_set(), fmt::join(instruction_sets(), ", "))},
       {"threads", grouped(default_threads())},
       {"memory", grouped(host_memory_limit() >> 20) + " MiB"},
       {"devices", fmt::format(fmt::runtime(cuda.usable ? "cpu, cuda ({})" : "cpu (no cuda: {})"),
                               cuda.description)}},
      2});
}

void add_class_facts(const DataSchema& schema, std::span<const std::int64_t> class_rows,
                     const std::optional<Scorecard>& card, Json& json) {
  for (const auto& [name, rows] : std::views::zip(schema.classes, class_rows))
    json["labels"][name] = rows;
  json["label_type"] = name_of(schema.label_type);
  json["label_map"] = schema.label_map;
  if (!card) return;
  json[card->on_test_rows ? "test" : "validation"] = {
      {"rows", card->rows}, {"accuracy", card->accuracy}, {"warnings", card->warnings()}};
}

void add_class_facts(const DataSchema& schema, std::span<const std::int64_t> class_rows,
                     const std::optional<Scorecard>& card, std::string_view noun,
                     TextTable& facts) {
  std::vector<std::string> classes;
  for (const auto& [name, rows] : std::views::zip(schema.classes, class_rows)) {
    classes.push_back(
        fmt::format("{} ({})", printable(name), counted(rows, fmt::format("training {}", noun))));
  }
  facts.rows.push_back({"classes", fmt::to_string(fmt::join(classes, ", "))});
  if (!schema.label_map.empty())
    facts.rows.push_back({"label map", format_label_map(schema.label_map)});
  if (!card) return;
  const std::string scored = fmt::format("{} {}", card->on_test_rows ? "test" : "validation", noun);
  facts.rows.push_back(
      {"accuracy", fmt::format("{} on {}", percent(card->accuracy), counted(card->rows, scored))});
  for (const std::string& warning : card->warnings()) facts.rows.push_back({"warning", warning});
}

void print_info(const Info& command, const NetworkInfo& model, const Json& own_json,
                TextTable own_facts) {
  const std::string_view precision = name_of(model.network.precision());
  if (command.output.json) {
    Json json = {{"name", model.recipe.name},
                 {"task", name_of(model.task)},
                 {"precision", precision},
                 {"recipe", model.toml},
                 {"parameters", model.network.parameters().count()}};
    json.update(own_json);
    add_layers(model.network, json);
    return print_json(json);
  }
  own_facts.text_columns = 2;
  own_facts.rows.push_back(
      {"recipe", fmt::format("{}, for {}", model.recipe.name, model_noun(model.task))});
  own_facts.rows.push_back(training_fact(model.recipe.training));
  own_facts.rows.push_back({"precision", std::string(precision)});
  print(own_facts);
  print_layers(model.network);
}

void describe_classifier(const Info& command) {
  const auto backend = make_backend();
  (command.output.json ? print_model_json : print_model)(
      Console(command.output).load(command.model.value_or(""), command.encoder, *backend));
}

}  // namespace gatework::cli
