// gatework info
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "gatework/nlp/printable.hpp"
#include "results.hpp"
#include "text_table.hpp"

namespace gatework::cli {
namespace {

std::string describe(Shape shape) {
  const char* row = shape.rows == Rows::tokens      ? "distinct token"
                    : shape.rows == Rows::positions ? "position"
                                                    : "text";
  return fmt::format("{} per {}", shape.width, row);
}

void print_model_json(const Classifier& classifier) {
  const ModelDescription& model = classifier.description();
  Json json = {{"recipe", format_recipe(model.recipe)},
               {"text_columns", model.schema.text},
               {"vocabulary", model.vocabulary.size()},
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
  print_table({{"recipe", printable(model.recipe.name)},
               {"reads", excerpts(model.schema.text)},
               {"classes", fmt::to_string(fmt::join(classes, ", "))},
               {"training", fmt::format("{}, batch size {}, learning rate {}, seed {}",
                                        counted(training.epochs, "epoch"), training.batch_size,
                                        training.adam.learning_rate, training.seed)}},
              2);
  TextTable layers = {{}, {"layer", "", "output", "parameters"}};
  for (const LayerSummary& layer : classifier.network().summary()) {
    layers.push_back(
        {layer.name, layer.description, describe(layer.output), grouped(layer.parameters)});
  }
  layers.push_back({"total", "", "", grouped(classifier.network().parameters().count())});
  print_table(layers, 3);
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
  print_table(
      {{"version", GATEWORK_VERSION},
       {"cpu", processor_name()},
       {"instruction set",
        fmt::format("{} (of {})", default_instruction_set(), fmt::join(instruction_sets(), ", "))},
       {"threads", grouped(default_threads())},
       {"memory", grouped(host_memory_limit() >> 20) + " MiB"},
       {"devices", fmt::format(fmt::runtime(cuda.usable ? "cpu, cuda ({})" : "cpu (no cuda: {})"),
                               cuda.description)}},
      2);
}

}  // namespace

void run(const Info& command) {
  if (!command.model) return print_machine(command.output.json);
  const auto backend = make_backend();
  (command.output.json ? print_model_json
                       : print_model)(Classifier::load(*command.model, *backend));
}

}  // namespace gatework::cli
