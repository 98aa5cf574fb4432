// gatework info
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "gatework/nlp/printable.hpp"
#include "report/tables.hpp"
#include "results.hpp"

namespace gatework::cli {
namespace {

void print_model_json(const Classifier& classifier) {
  const ModelDescription& model = classifier.description();
  Json json = {{"recipe", format_recipe(model.recipe)},
               {"text_columns", model.schema.text},
               {"vocabulary", model.dictionary.entries()},
               {"vote_weights", classifier.network().vote_weights()},
               {"parameters", classifier.network().parameters().count()}};
  for (std::size_t k = 0; k < model.class_rows.size(); ++k) {
    json["labels"][model.schema.classes[k]] = model.class_rows[k];
  }
  for (const LayerSummary& layer : classifier.network().summary()) {
    json["layers"].push_back(
        {{"name", layer.name}, {"width", layer.output.width}, {"parameters", layer.parameters}});
  }
  print_json(json);
}

void print_model(const Classifier& classifier) {
  const ModelDescription& model = classifier.description();
  std::vector<std::string> classes;
  for (std::size_t k = 0; k < model.class_rows.size(); ++k) {
    classes.push_back(fmt::format("{} ({})", printable(model.schema.classes[k]),
                                  counted(model.class_rows[k], "training row")));
  }
  const TrainingSettings& training = model.recipe.training;
  const TextRules& rules = model.recipe.text;
  TextTable facts = {
      {{"recipe", model.recipe.name},
       {"reads", excerpts(model.schema.text)},
       {"classes", fmt::to_string(fmt::join(classes, ", "))},
       {"training",
        fmt::format("{}{}, batch size {}, learning rate {}, seed {}",
                    training.patience > 0 ? "at most " : "", counted(training.epochs, "epoch"),
                    training.batch_size, training.adam.learning_rate, training.seed)},
       {"calibration", fmt::format("logits times {:.3g}",
                                   fmt::join(classifier.network().vote_weights(), " and "))}},
      2};
  if (!rules.strip.empty()) facts.rows.push_back({"strips", excerpts(rules.strip)});
  if (!rules.drop_words.empty()) facts.rows.push_back({"drops", excerpts(rules.drop_words)});
  print(facts);
  TextTable layers = {{{}, {"layer", "", "output", "parameters"}}, 3};
  for (const LayerSummary& layer : classifier.network().summary()) {
    layers.rows.push_back(
        {layer.name, layer.description, report::describe(layer.output), grouped(layer.parameters)});
  }
  layers.rows.push_back({"total", "", "", grouped(classifier.network().parameters().count())});
  print(layers);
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
  (command.output.json ? print_model_json
                       : print_model)(Classifier::load(*command.model, *backend));
}

}  // namespace gatework::cli
