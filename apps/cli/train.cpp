// gatework train, for a text classifier
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"
#include "tasks.hpp"
#include "training_session.hpp"

namespace gatework::cli {
namespace {

void introduce(const TrainingData& data, const Classifier& classifier, Console& console) {
  console.report(data.reports, data.audit);
  if (const auto& found = data.pretrained) {
    console.note(fmt::format(
        "vectors: {} of width {}, which cover {} of the {} training words ({}); {} more are kept",
        counted(found->vectors.words_in_file, "word"), found->vectors.width,
        grouped(found->covered_words), grouped(found->training_words),
        percent(1.0 * found->covered_words / found->training_words, 1),
        grouped(found->added_words)));
  }
  console.note(
      fmt::format("{}; classes {}",
                  report::describe_split(data.train.size(), data.valid.size(), data.test.size()),
                  excerpts(data.model.schema.classes)));
  console.note(fmt::format("recipe {}: {}", printable(classifier.name()),
                           report::describe(classifier.models().front())));
}

Json describe(const report::TrainingRun& run) {
  const TrainingData& data = run.data;
  Json json = report::describe_backend(run.classifier);
  json["rows"] = to_json(data.reports.front());
  json["split"] = {
      {"train", data.train.size()}, {"valid", data.valid.size()}, {"test", data.test.size()}};
  json["shortcuts"] = to_json(data.audit);
  if (const auto& found = data.pretrained) {
    json["vectors"] = {{"words", found->vectors.words_in_file},
                       {"width", found->vectors.width},
                       {"coverage", 1.0 * found->covered_words / found->training_words}};
  }
  json.update(to_json(run.result));
  if (!run.result.history.empty()) {
    json["kept_epoch"] = kept_epoch(run.result.history, data.model.recipe.training).epoch;
  }
  if (data.test.size() > 0) json["test"] = to_json(run.result.test);
  return json;
}

void show_results(const Train& command, const report::TrainingRun& run, TrainingSession& session) {
  const auto& [data, classifier, result] = run;
  Console& console = session.console;
  session.note_saved(result.history, data.model.recipe.training, result.was_finished);
  if (command.output.json) {
    print_json(describe(run));
  } else {
    if (!result.leaderboard.empty()) {
      fmt::print("cross-validation on the training rows; the first learner is kept\n");
      print(report::leaderboard_table(result.leaderboard));
      fmt::print("\n");
    }
    if (data.test.size() > 0) report::print_metrics("test accuracy", result.test);
  }
  console.warn_all(result.warnings);
  if (data.train.size() < 500) {
    console.warn(fmt::format("with only {} to learn from, this model's accuracy means nothing",
                             counted(data.train.size(), "row")));
  }
  if (session.wants_report(result.was_finished))
    console.write(report::training_page(run, command.output.command_line));
}

}  // namespace

void train_classifier(const Train& command) {
  const Recipe recipe = command.recipe.load();
  TrainingSession session(command);
  Console& console = session.console;
  if (session.has_ranks() && recipe.find<Layers>() == nullptr) {
    throw Error(fmt::format("only a network can train on several ranks; start {} without mpirun",
                            excerpt(recipe.name)));
  }
  Backend& backend =
      session.open([&] { return training_operations(recipe, bytes_in(command.data.train)); });
  DataSources sources = command.data;
  sources.keep_passages = console.wants_page();
  const TrainingData data = read_training_data(sources, recipe, &backend, console.tasks());
  Classifier classifier = Classifier::create(data, backend);
  introduce(data, classifier, console);

  const TrainingResult result = classifier.train_and_save(
      data, command.model, session.options(recipe.training.epochs, TaskKind::text), session.lock());
  if (session.leads()) show_results(command, {data, classifier, result}, session);
  session.finish();
}

}  // namespace gatework::cli
