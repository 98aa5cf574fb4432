// gatework info
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "report/sentences.hpp"
#include "report/text_table.hpp"

namespace gatework::cli {
namespace {

Json describe(const Model& model) {
  Json json = {{"recipe", format_recipe(model.recipe)},
               {"vocabulary", model.dictionary().entries()},
               {"vote_weights", model.scorer->calibration().weights()},
               {"parameters", model.scorer->parameters()},
               {"layers", Json::array()}};
  if (model.scorer->network() == nullptr) return json;
  for (const LayerSummary& layer : model.scorer->network()->summary()) {
    json["layers"].push_back({{"name", layer.name},
                              {"width", layer.output.width},
                              {"parameters", layer.parameter_count()}});
  }
  return json;
}

void print_model_json(const Classifier& classifier) {
  Json json = {{"name", classifier.name()}, {"text_columns", classifier.schema().text}};
  for (std::size_t k = 0; k < classifier.classes().size(); ++k) {
    json["labels"][classifier.classes()[k]] = classifier.class_rows()[k];
  }
  json["precision"] = name_of(classifier.precision());
  json["label_type"] = name_of(classifier.schema().label_type);
  json["label_map"] = classifier.schema().label_map;
  if (const auto& card = classifier.scorecard()) {
    json[card->on_test_rows ? "test" : "validation"] = {
        {"rows", card->rows}, {"accuracy", card->accuracy}, {"warnings", card->warnings()}};
  }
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
  const TrainingSettings& training = recipe.training;
  facts.rows.push_back({"recipe", recipe.name});
  if (recipe.find<EmbeddingRules>() == nullptr)
    facts.rows.push_back({"model", report::describe(model)});
  if (const auto* encoder = recipe.find<EncoderRules>()) {
    const std::string& revision = encoder->revision;
    facts.rows.push_back({"encoder", encoder->name + (revision.empty() ? "" : " at ") + revision});
  }
  if (model.scorer->network() != nullptr) {
    facts.rows.push_back(
        {"training",
         fmt::format("{}{}, batch size {}, learning rate {}, seed {}",
                     training.patience > 0 ? "at most " : "", counted(training.epochs, "epoch"),
                     training.batch_size, training.adam.learning_rate, training.seed)});
  }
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
  std::vector<std::string> classes;
  for (const auto& [name, rows] : std::views::zip(classifier.classes(), classifier.class_rows())) {
    classes.push_back(fmt::format("{} ({})", printable(name), counted(rows, "training row")));
  }
  TextTable facts = {{{"reads", excerpts(classifier.schema().text)},
                      {"classes", fmt::to_string(fmt::join(classes, ", "))}},
                     2};
  if (const LabelMap& map = classifier.schema().label_map; !map.empty()) {
    facts.rows.push_back({"label map", format_label_map(map)});
  }
  if (const auto& card = classifier.scorecard()) {
    facts.rows.push_back({"accuracy", fmt::format("{} on {}", percent(card->accuracy),
                                                  counted(card->rows, card->kind_of_row()))});
    for (const std::string& warning : card->warnings()) facts.rows.push_back({"warning", warning});
  }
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

}  // namespace

void run(const Info& command) {
  if (!command.model) return print_machine(command.output.json);
  const auto backend = make_backend();
  (command.output.json ? print_model_json : print_model)(
      Console(command.output).load(*command.model, command.encoder, *backend));
}

}  // namespace gatework::cli
