#include "tasks.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"

namespace gatework::cli {
namespace {

// Null where a command does not apply.
struct TaskCommands {
  void (*train)(const Train&);
  void (*eval)(const Eval&);
  void (*info)(const Info&);
  void (*predict)(const Predict&);
  void (*inspect)(const Inspect&);
  void (*generate)(const Generate&);
  const char* names;
};

const TaskCommands& commands_for(TaskKind task) {
  static constexpr TaskCommands all[] = {
      {train_classifier, evaluate_classifier, describe_classifier, predict_labels,
       inspect_classifier, nullptr, "predict, eval, inspect, serve, export or info"},
      {train_forecaster, evaluate_forecaster, describe_forecaster, predict_future, nullptr, nullptr,
       "predict, eval or info"},
      {train_on_sequences, evaluate_on_sequences, describe_sequence_classifier, predict_sequences,
       nullptr, nullptr, "predict, eval or info"},
      {train_language, evaluate_language, describe_language, nullptr, inspect_language,
       generate_text, "generate, eval, inspect or info"}};
  return all[static_cast<int>(task)];
}

[[noreturn]] void refuse_command(std::string_view command, const std::string& model,
                                 TaskKind task) {
  open_model(model, task);  // a file that is no model at all has a better message
  throw Error(fmt::format("{} does not apply to {}, which is {}; use {}", command, printable(model),
                          model_noun(task), commands_for(task).names));
}

// A pipe can be read only once, so its recipe is left for a text classifier's loader.
TaskKind task_named_by(const std::string& recipe) {
  std::error_code not_a_path;
  return std::filesystem::is_other(recipe, not_a_path) ? TaskKind::text : task_of_recipe(recipe);
}

void refuse_flags(std::initializer_list<std::pair<const char*, bool>> flags, TaskKind task) {
  for (const auto& [flag, is_given] : flags) {
    if (is_given) throw Error(fmt::format("{} does not apply to {}", flag, model_noun(task)));
  }
}

// Throws at a flag for reading that the task would ignore.
void refuse_table_flags(const ReadOptions& options, TaskKind task) {
  if (task == TaskKind::text) return;
  refuse_flags({{"--text", !options.text.empty()}, {"--lines", options.table.lines}}, task);
  if (task == TaskKind::language) {
    refuse_flags({{"--delimiter", !options.table.delimiter.empty()},
                  {"--no-header", !options.table.header},
                  {"--no-quoting", !options.table.quoting},
                  {"--escape", options.table.escape},
                  {"--skip-bad-rows", options.skip_bad_rows}},
                 task);
  }
  if (task == TaskKind::sequences) return;
  refuse_flags({{"--label", !options.label.empty()},
                {"--label-map", !options.label_map.empty()},
                {"--drop-label", !options.drop_labels.empty()},
                {"--split-by", !options.split_by.empty()}},
               task);
}

template <class Verb>
void run_on_model(std::string_view name, void (*TaskCommands::*entry)(const Verb&),
                  const Verb& command) {
  const TaskKind task = task_of_model(command.model);
  if (commands_for(task).*entry == nullptr) refuse_command(name, command.model, task);
  if (task != TaskKind::text) refuse_flags({{"--encoder", !command.encoder.empty()}}, task);
  if constexpr (requires { command.read; }) refuse_table_flags(command.read, task);
  if constexpr (std::is_same_v<Verb, Predict>) {
    if (task != TaskKind::text)
      refuse_flags({{"--input", !command.inputs.empty()}, {"--explain", command.explain}}, task);
  }
  (commands_for(task).*entry)(command);
}

}  // namespace

void require_classifier(std::string_view command, const std::string& model) {
  const TaskKind task = task_of_model(model);
  if (task != TaskKind::text) refuse_command(command, model, task);
}

void require_classifier_recipe(std::string_view command, const std::string& recipe) {
  const TaskKind task = task_named_by(recipe);
  if (task == TaskKind::text) return;
  throw Error(fmt::format(
      "{} is only for text classifiers, and does not apply to the recipe {}, which makes {}; "
      "`gatework train --report FILE.html` describes and scores one",
      command, excerpt(recipe), model_noun(task)));
}

std::vector<std::string> Train::series_changes(TaskKind task) const {
  std::vector<std::string> all;
  for (const auto& [key, value] : series_keys) {
    const bool is_shared = key == "group" || key == "time" || key == "features";
    const bool applies = task == TaskKind::forecast || (task == TaskKind::sequences && is_shared);
    if (!applies) {
      throw Error(fmt::format("--{} does not apply to {}; it goes with --recipe forecast{}", key,
                              model_noun(task), is_shared ? " or --recipe sequences" : ""));
    }
    all.push_back(fmt::format("{}.{}={}", name_of(task), key, value));
  }
  return all;
}

// Each of a model's numbers is about two operations at each position, and takes four bytes.
std::unique_ptr<Backend> open_for_network(const ModelRun& command,
                                          std::span<const std::string> sources, double bytes_each) {
  return command.compute.open(
      [&] { return bytes_in({&command.model, 1}) / 2 * bytes_in(sources) / bytes_each; });
}

void run(const Train& command) {
  const TaskKind task = task_named_by(command.recipe.name);
  std::ignore = command.series_changes(task);
  refuse_table_flags(command.data.options, task);
  if (task != TaskKind::text) {
    refuse_flags({{"--vectors", !command.data.vectors.empty()},
                  {"--encoder", !command.recipe.encoder.empty()},
                  {"--strip or --drop-words", std::ranges::any_of(command.recipe.all_changes(),
                                                                  [](const std::string& any) {
                                                                    return any.starts_with("text.");
                                                                  })}},
                 task);
  }
  commands_for(task).train(command);
}

void run(const Eval& command) { run_on_model("eval", &TaskCommands::eval, command); }
void run(const Predict& command) { run_on_model("predict", &TaskCommands::predict, command); }
void run(const Inspect& command) { run_on_model("inspect", &TaskCommands::inspect, command); }
void run(const Generate& command) { run_on_model("generate", &TaskCommands::generate, command); }

void run(const Info& command) {
  if (!command.model) return print_machine(command.output.json);
  commands_for(task_of_model(*command.model)).info(command);
}

}  // namespace gatework::cli
