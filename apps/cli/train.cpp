// gatework train
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/nlp/printable.hpp"
#include "results.hpp"
#include "text_table.hpp"

namespace gatework::cli {
namespace {

std::string describe(const Score& score) {
  return fmt::format("loss {:.4f}  accuracy {}", score.loss, percent(score.accuracy));
}

std::string rate_of(const EpochReport& epoch) {
  return grouped(std::llround(epoch.positions / epoch.seconds)) + " tokens/s";
}

void introduce(const TrainingData& data, const Classifier& classifier, Console& console) {
  for (const ReadReport& report : data.reports) console.report(report);
  console.note(fmt::format("{} to train on, {} to validate, {} to test; classes {}",
                           counted(data.train.size(), "row"), grouped(data.valid.size()),
                           grouped(data.test.size()), excerpts(data.schema.classes)));
  const Network& network = classifier.network();
  console.note(fmt::format(
      "recipe {}: {}, {}; {} kernels on {}", printable(classifier.description().recipe.name),
      counted(data.vocabulary.size(), "word"), counted(network.parameters().count(), "parameter"),
      name_of(network.schedule()), name_of(network.backend().device())));
}

TrainingObserver observer_for(const TrainingData& data, int epochs, Console& console) {
  const auto title = [epochs](const EpochReport& at) {
    return fmt::format("epoch {}/{}", at.epoch, epochs);
  };
  const auto on_progress = [&console, title, rows = data.train.size()](const EpochReport& at) {
    console.show({.title = title(at),
                  .done = static_cast<double>(at.training.examples) / rows,
                  .seconds = at.seconds,
                  .detail = fmt::format("loss {:.4f}  {}", at.training.loss, rate_of(at))});
  };
  const auto on_epoch = [&console, title](const EpochReport& at) {
    console.note(fmt::format("{}  {}{}  ({:.1f} s, {})", title(at), describe(at.training),
                             at.validation ? "  validation " + describe(*at.validation) : "",
                             at.seconds, rate_of(at)));
  };
  return {on_progress, on_epoch};
}

Json to_json(const std::vector<EpochReport>& history) {
  Json epochs = Json::array();
  for (const EpochReport& epoch : history) {
    Json& json = epochs.emplace_back(Json{{"epoch", epoch.epoch},
                                          {"loss", epoch.training.loss},
                                          {"accuracy", epoch.training.accuracy},
                                          {"tokens", epoch.positions},
                                          {"seconds", epoch.seconds}});
    if (!epoch.validation) continue;
    json["valid_loss"] = epoch.validation->loss;
    json["valid_accuracy"] = epoch.validation->accuracy;
  }
  return epochs;
}

}  // namespace

void run(const Train& command) {
  Console console(command.output);
  const Recipe recipe = load_recipe(command.recipe, command.changes);
  Classifier::check_destination(command.model);
  const auto backend = command.compute.open();
  const TrainingData data = read_training_data(command.data, recipe);
  Classifier classifier = Classifier::create(recipe, data, *backend);
  introduce(data, classifier, console);

  const auto history = classifier.train(data, observer_for(data, recipe.training.epochs, console));
  classifier.save(command.model);
  console.note("saved " + printable(command.model));
  const ConfusionMatrix test = classifier.evaluate(data.test);

  if (command.output.json) {
    Json json = describe_backend(classifier);
    json["rows"] = to_json(data.reports.front());
    json["split"] = {
        {"train", data.train.size()}, {"valid", data.valid.size()}, {"test", data.test.size()}};
    json["history"] = to_json(history);
    if (test.total() > 0) json["test"] = to_json(test, classifier.classes());
    print_json(json);
  } else if (test.total() > 0) {
    print_metrics("test accuracy", test, classifier.classes());
  }
  if (data.train.size() < 500) {
    std::fflush(stdout);
    console.warn(fmt::format("with only {} to learn from, this model's accuracy means nothing",
                             counted(data.train.size(), "row")));
  }
}

}  // namespace gatework::cli
