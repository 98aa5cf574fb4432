// The commands for a sequence classifier.
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gatework/series/sequence_classifier.hpp"
#include "report/forecasts.hpp"
#include "report/sections.hpp"
#include "report/tables.hpp"
#include "tasks.hpp"
#include "training_session.hpp"

namespace gatework::cli {
namespace {

constexpr double bytes_a_row = 100;

const char* answer_noun(const SequenceSchema& schema) {
  return schema.per_step ? "step" : "sequence";
}

void note_rows(const SequenceReport& rows, Console& console) {
  console.report(rows);
  const std::string repairs = report::describe_repairs(rows.missing_values, 0, rows.was_sorted);
  if (!repairs.empty()) console.note(repairs);
}

std::string describe_reading(const SequenceRules& rules, const SequenceSchema& schema) {
  return fmt::format(
      "a sequence for each {}{}, from {}; a class for each {}, from {}",
      rules.group.empty() ? "file" : excerpt(rules.group),
      std::ranges::contains(rules.time, "none") ? "" : " in the order of " + excerpts(rules.time),
      excerpts(rules.features), answer_noun(schema), excerpt(schema.labels.label));
}

report::Page sequence_page(std::string_view kind, const SequenceClassifier& model,
                           const Evaluation& scores, std::span<const EpochReport> history,
                           const OutputFlags& output) {
  const SequenceRecipe& recipe = model.recipe();
  const bool has_scores = scores.confusion().total() > 0;
  report::Page page(fmt::format("{} of {}", kind, recipe.name),
                    describe_reading(recipe.rules, model.schema()));
  if (has_scores) page.add(report::score_facts(scores));
  page.add(report::warnings(scores.report.warnings));
  page.add(report::warnings(scores.warnings()));
  if (!history.empty()) report::add_learning(history, recipe.training, TaskKind::sequences, page);
  if (has_scores) report::add_scores(scores, page, answer_noun(model.schema()));
  page.section("The model");
  report::add_layers(&model.network(),
                     std::array{counted(model.schema().features.width(), "number")}, recipe.toml(),
                     page);
  page.add_command(output.command_line);
  return page;
}

}  // namespace

void train_on_sequences(const Train& command) {
  SequenceRecipe recipe = load_for<SequenceRules>(command);
  TrainingSession session(command);
  Console& console = session.console;
  const SequenceData data = read_sequence_data(command.data, std::move(recipe));
  const char* noun = answer_noun(data.schema);
  const std::array sizes = {data.train.labelled(), data.valid.labelled(), data.test.labelled()};
  note_rows(data.report, console);
  console.note(describe_reading(data.recipe.rules, data.schema));
  console.note(fmt::format("{}; classes {}",
                           report::describe_split(sizes[0], sizes[1], sizes[2], noun),
                           excerpts(data.schema.labels.classes)));

  session.run<SequenceClassifier>(
      data, [&](SequenceClassifier& model, const std::vector<EpochReport>& history) {
        Evaluation scores = model.evaluate(data.test);
        scores.report.warnings = data.report.warnings;
        if (command.output.json) {
          Json json = report::describe_training(model.network(), history, data.recipe.training,
                                                TaskKind::sequences);
          json["rows"] = to_json(data.report);
          json["split"] = {{"train", sizes[0]}, {"valid", sizes[1]}, {"test", sizes[2]}};
          if (sizes[2] > 0) json["test"] = to_json(scores);
          print_json(json);
        } else if (sizes[2] > 0) {
          report::print_metrics("test accuracy", scores, noun);
        }
        console.warn_all(scores.warnings());
        if (session.wants_report(history.empty()))
          console.write(sequence_page("Training", model, scores, history, command.output));
      });
}

void evaluate_on_sequences(const Eval& command) {
  Console console(command.output);
  const auto backend = open_for_network(command, command.data, bytes_a_row);
  SequenceClassifier model = SequenceClassifier::load(command.model, *backend);
  const SequenceFile file = model.read(command.data, command.read, ReadPurpose::eval);
  note_rows(file.report, console);
  Evaluation scores = model.evaluate(file.set);
  scores.report.warnings = file.report.warnings;
  if (command.output.json) {
    Json json = report::describe_backend(model.network());
    json["rows"] = to_json(file.report);
    json.update(to_json(scores));
    print_json(json);
  } else {
    report::print_metrics("accuracy", scores, answer_noun(model.schema()));
  }
  console.warn_all(scores.warnings());
  if (console.wants_page())
    console.write(sequence_page("Evaluation", model, scores, {}, command.output));
}

void predict_sequences(const Predict& command) {
  Console console(command.output);
  const auto backend = open_for_network(command, command.data, bytes_a_row);
  SequenceClassifier model = SequenceClassifier::load(command.model, *backend);
  const auto [set, rows] = model.read(command.data, command.read, ReadPurpose::predict);
  const std::vector<Prediction> predictions = model.predict(set);
  std::vector<std::int32_t> order = numbers_below(std::ssize(predictions));
  if (set.per_step) {  // sequences may be interleaved, and the answers go beside their rows
    std::ranges::sort(order, {}, [&set](Index at) {
      return std::pair(set.origins[at].file, set.origins[at].line);
    });
  }
  for (const std::int32_t at : order) {
    const auto& [sequence, file, line] = set.origins[at];
    const Prediction& prediction = predictions[at];
    if (command.output.json) {
      Json json = to_json(prediction, model.schema().labels, model.network().precision());
      if (!set.names[sequence].empty()) json["group"] = set.names[sequence];
      print_json_from(set.files[file], line, std::move(json));
    } else {
      const bool has_name = !set.per_step && !set.names[sequence].empty();
      fmt::print(
          "{}\t{}\t{}\n", printable(model.classes()[prediction.label]),
          percent(prediction.probabilities[prediction.label]),
          has_name ? printable(set.names[sequence]) : fmt::format("{}:{}", set.files[file], line));
    }
  }
  flush_results();
  note_rows(rows, console);
}

void describe_sequence_classifier(const Info& command) {
  const auto backend = make_backend();
  const SequenceClassifier model = SequenceClassifier::load(command.model.value_or(""), *backend);
  const SequenceSchema& schema = model.schema();
  Json json = {{"features", schema.features.names()}, {"per_step", schema.per_step}};
  add_class_facts(schema.labels, schema.class_rows, model.scorecard(), json);
  TextTable facts = {{{"reads", describe_reading(model.recipe().rules, schema)}}};
  add_class_facts(schema.labels, schema.class_rows, model.scorecard(), answer_noun(schema), facts);
  print_info(command, NetworkInfo(model), json, facts);
}

}  // namespace gatework::cli
