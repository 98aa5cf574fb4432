// gatework train
#include <csignal>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/nlp/printable.hpp"
#include "report/pages.hpp"
#include "report/tables.hpp"
#include "results.hpp"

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
  if (const std::string text = report::shortcut_warning(data.audit); !text.empty())
    console.warn(text);
  if (const auto& found = data.pretrained) {
    console.note(fmt::format(
        "vectors: {} of width {}, which cover {} of the {} training words ({}); {} more are kept",
        counted(found->vectors.words_in_file, "word"), found->vectors.width,
        grouped(found->covered_words), grouped(found->training_words),
        percent(1.0 * found->covered_words / found->training_words, 1),
        grouped(found->added_words)));
  }
  console.note(fmt::format("{} to train on, {} to validate, {} to test; classes {}",
                           counted(data.train.size(), "row"), grouped(data.valid.size()),
                           grouped(data.test.size()), excerpts(data.model.schema.classes)));
  const Network& network = classifier.network();
  console.note(fmt::format("recipe {}: a vocabulary of {}, {}; {} kernels on {}",
                           printable(classifier.description().recipe.name),
                           grouped(data.model.dictionary.entries()),
                           counted(network.parameters().count(), "parameter"),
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
  return {on_progress, on_epoch, [&console](const std::string& line) { console.note(line); },
          [&console](const std::string& line) { console.warn(printable(line)); }};
}

Json to_json(std::span<const EpochReport> history) {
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

Json to_json(const report::TrainingRun& run) {
  const TrainingData& data = run.data;
  Json json = describe_backend(run.classifier);
  json["rows"] = cli::to_json(data.reports.front());
  json["split"] = {
      {"train", data.train.size()}, {"valid", data.valid.size()}, {"test", data.test.size()}};
  json["shortcuts"] = cli::to_json(data.audit);
  if (const auto& found = data.pretrained) {
    json["vectors"] = {{"words", found->vectors.words_in_file},
                       {"width", found->vectors.width},
                       {"coverage", 1.0 * found->covered_words / found->training_words}};
  }
  json["history"] = to_json(run.history);
  json["kept_epoch"] = kept_epoch(run.history, data.model.recipe.training).epoch;
  if (data.test.size() > 0) json["test"] = cli::to_json(run.test);
  return json;
}

// Every finished epoch is on disk already, so there is nothing to do but say so.
void explain_interruptions(const std::string& model) {
  static std::string checkpoint;
  checkpoint = Classifier::checkpoint_of(model);
  const auto explain = [](int signal) {
    const std::string_view line =
        access(checkpoint.c_str(), F_OK) == 0
            ? "\ngatework: interrupted; add --resume to go on from the last finished epoch\n"
            : "\ngatework: interrupted\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, explain) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

void run(const Train& command) {
  Console console(command.output);
  const Recipe recipe = command.recipe.load();
  Classifier::check_destination(command.model);
  const auto resolved = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (console.wants_page() && resolved(command.output.page) == resolved(command.model)) {
    throw Error("--report and --output name the same file; give each its own");
  }
  const auto backend = command.compute.open();
  DataSources sources = command.data;
  sources.keep_passages = console.wants_page();
  const TrainingData data = read_training_data(sources, recipe);
  Classifier classifier = Classifier::create(data, *backend);
  introduce(data, classifier, console);

  explain_interruptions(command.model);
  const auto history = classifier.train_and_save(
      data, command.model, command.resume, observer_for(data, recipe.training.epochs, console));
  const int kept = kept_epoch(history, recipe.training).epoch;
  console.note(fmt::format("saved {}{}", printable(command.model),
                           kept == history.back().epoch
                               ? ""
                               : fmt::format(", as it was at its best, after epoch {}", kept)));

  const Evaluation test = classifier.evaluate(data.test);
  const report::TrainingRun run = {data, classifier, history, test};
  if (command.output.json) {
    print_json(to_json(run));
  } else if (data.test.size() > 0) {
    print_metrics("test accuracy", test);
  }
  for (const std::string& warning : test.warnings()) console.warn(warning);
  if (data.train.size() < 500) {
    console.warn(fmt::format("with only {} to learn from, this model's accuracy means nothing",
                             counted(data.train.size(), "row")));
  }
  if (console.wants_page()) console.write(report::training_page(run, command.output.command_line));
}

}  // namespace gatework::cli
