// gatework compare
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"
#include "tasks.hpp"

namespace gatework::cli {
namespace {

Json describe(const Comparison& comparison) {
  const auto [train, valid, test] = comparison.rows;
  Json json = {{"rows", to_json(comparison.reports.front())},
               {"split", {{"train", train}, {"valid", valid}, {"test", test}}},
               {"shortcuts", to_json(comparison.audit)},
               {"failures", comparison.failures}};
  for (const Entry& entry : comparison.entries) {
    const ConfusionMatrix& confusion = entry.test.confusion();
    Json& result =
        json["results"].emplace_back(Json{{"name", entry.name},
                                          {"accuracy", confusion.accuracy()},
                                          {"accuracy_interval", confusion.accuracy_interval()},
                                          {"macro_f1", confusion.macro_f1()}});
    if (valid > 0) result["valid_accuracy"] = entry.validation.accuracy;
    if (entry.bytes == 0) continue;
    result["training_seconds"] = entry.training_seconds;
    result["texts_per_second"] = entry.texts_per_second;
    result["bytes"] = entry.bytes;
    result["precision"] = name_of(entry.precision);
  }
  if (comparison.best) json["winner"] = comparison.best->name();
  return json;
}

}  // namespace

void run(const Compare& command) {
  if (launched_as().count > 1) throw Error("compare runs as one process; start it without mpirun");
  for (const std::string& name : command.recipes) {
    if (name != "blend") require_classifier_recipe("compare", name);
  }
  Console console(command.output);
  const Contest contest = plan_contest(command.recipes, command.recipe.all_changes());
  const bool saves = !command.model.empty();
  const char* no_winner =
      "the winner is chosen on validation rows, and there are none, so -o has nothing to save";
  std::optional<PathLock> lock;
  if (saves) {
    if (command.data.valid_fraction == 0) throw Error(no_winner);
    Classifier::check_destination(command.model);
    console.require_other_than_page(command.model);
    lock.emplace(command.model);
  }
  const auto backend = command.compute.open([&] {
    const double bytes = bytes_in(command.data.train);
    double operations = 0;
    for (const Recipe& recipe : contest.recipes) operations += training_operations(recipe, bytes);
    for (const Recipe& recipe : contest.blended) operations += training_operations(recipe, bytes);
    return operations;
  });
  const Comparison found = compare(command.data, contest, *backend, [&](const Recipe& recipe) {
    const std::string name = printable(recipe.name);
    console.note(fmt::format("training {}", name));
    TrainingObserver observer = console.observer(recipe.training.epochs, name + ", ");
    observer.on_epoch = {};
    return observer;
  });
  console.report(found.reports, found.audit);
  console.warn_all(found.failures);
  if (saves && found.best) {
    found.best->save(command.model);
    console.note(
        fmt::format("saved {} as {}", printable(found.best->name()), printable(command.model)));
  }
  if (command.output.json) {
    print_json(describe(found));
  } else {
    fmt::print("on {}, after training on {}\n", counted(found.rows[2], "test row"),
               grouped(found.rows[0]));
    print(report::comparison_table(found));
    fmt::print("{}\n", report::comparison_legend);
  }
  if (found.best) {
    for (const std::string& warning :
         found.entries[found.winner].test.gaps().warnings("test row")) {
      console.warn(fmt::format("{}: {}", printable(found.best->name()), warning));
    }
  }
  if (console.wants_page())
    console.write(report::comparison_page(found, command.output.command_line));
  if (saves && !found.best) throw Error(no_winner);
}

}  // namespace gatework::cli
