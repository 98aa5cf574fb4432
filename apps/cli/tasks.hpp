// What the commands do for each task. tasks.cpp finds the task from the recipe or the model.
#pragma once

#include "console.hpp"
#include "gatework/io/network_model.hpp"
#include "report/json.hpp"

namespace gatework::cli {

void train_classifier(const Train& command);
void evaluate_classifier(const Eval& command);
void predict_labels(const Predict& command);
void inspect_classifier(const Inspect& command);
void describe_classifier(const Info& command);

void train_forecaster(const Train& command);
void evaluate_forecaster(const Eval& command);
void predict_future(const Predict& command);
void describe_forecaster(const Info& command);

void train_on_sequences(const Train& command);
void evaluate_on_sequences(const Eval& command);
void predict_sequences(const Predict& command);
void describe_sequence_classifier(const Info& command);

void train_language(const Train& command);
void evaluate_language(const Eval& command);
void generate_text(const Generate& command);
void inspect_language(const Inspect& command);
void describe_language(const Info& command);
void warn_of_unknown(const CharacterText& text, std::string_view where, Console& console);

// These throw, and say which commands would apply.
void require_classifier(std::string_view command, const std::string& model);
void require_classifier_recipe(std::string_view command, const std::string& recipe);

// The recipe, with the changes that --set and the other flags make.
template <class Rules>
TaskRecipe<Rules> load_for(const Train& command) {
  std::vector<std::string> changes = command.recipe.all_changes();
  changes.append_range(command.series_changes(Rules::task));
  return TaskRecipe<Rules>::load(command.recipe.name, changes);
}

// For a NetworkModel that is to read the sources, at about that many bytes for each position.
std::unique_ptr<Backend> open_for_network(const ModelRun& command,
                                          std::span<const std::string> sources, double bytes_each);

// The parts of `info` that several tasks have.
void print_machine(bool as_json);
void add_class_facts(const DataSchema& schema, std::span<const std::int64_t> class_rows,
                     const std::optional<Scorecard>& card, report::Json& json);
void add_class_facts(const DataSchema& schema, std::span<const std::int64_t> class_rows,
                     const std::optional<Scorecard>& card, std::string_view noun, TextTable& facts);
struct NetworkInfo {
  template <class Model>
  explicit NetworkInfo(const Model& model)
      : task(Model::task),
        recipe(model.recipe()),
        toml(model.recipe().toml()),
        network(model.network()) {}

  TaskKind task;
  const NetworkRecipe& recipe;
  std::string toml;
  const Network& network;
};
void print_info(const Info& command, const NetworkInfo& model, const report::Json& own_json,
                TextTable own_facts);

}  // namespace gatework::cli
