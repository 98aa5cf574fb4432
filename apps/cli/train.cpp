// gatework train
#include <csignal>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "commands.hpp"
#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"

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

// Every finished epoch is on disk already, so there is little to do but say so.
void explain_interruptions(const std::string& model, const PathLock& lock) {
  static std::string checkpoint;
  static std::string lock_path;
  checkpoint = Classifier::checkpoint_of(model);
  lock_path = lock.lock_path();
  const auto explain = [](int signal) {
    const std::string_view line =
        access(checkpoint.c_str(), F_OK) == 0
            ? "\ngatework: interrupted; add --resume to go on from the last finished epoch\n"
            : "\ngatework: interrupted\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
    unlink(lock_path.c_str());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, explain) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

// Each rank gets its share of its machine's cores, and its own card.
ComputeFlags as_one_of(Ranks& ranks, ComputeFlags compute, const Recipe& recipe, Console& console) {
  if (recipe.find<Layers>() == nullptr) {
    throw Error(fmt::format("only a network can train on several ranks; start {} without mpirun",
                            excerpt(recipe.name)));
  }
  const CoreShare share = share_cores(ranks);
  if (compute.threads == 0) compute.threads = share.threads;
  compute.card = ranks.on_machine().rank;
  console.note(fmt::format("{} ranks; this one has {}", ranks.in_job().count,
                           counted(compute.threads, "thread")));
  if (share.is_bound_to_one_core) {
    console.warn(
        "each rank is bound to one core; to use them all, pass --bind-to none to mpirun, or "
        "--cpus-per-task to srun");
  }
  return compute;
}

// Ranks must all compute alike, so if one of them has no GPU, none uses one.
std::unique_ptr<Backend> open_for(const Train& command, const Recipe& recipe, Ranks* ranks,
                                  Console& console) {
  ComputeFlags compute =
      ranks == nullptr ? command.compute : as_one_of(*ranks, command.compute, recipe, console);
  auto backend =
      compute.open([&] { return training_operations(recipe, bytes_in(command.data.train)); });
  if (ranks == nullptr) return backend;
  const Device own = backend->device();
  if (!std::ranges::contains(ranks->gather<Device>({&own, 1}), Device::cpu) || own == Device::cpu)
    return backend;
  console.warn("using the CPU, since another rank has no GPU that it can use");
  compute.device = Device::cpu;
  return compute.open();
}

void show_results(const Train& command, const report::TrainingRun& run, Console& console) {
  const auto& [data, classifier, result] = run;
  std::string saved = fmt::format("saved {}", printable(command.model));
  const std::string kept = report::describe_kept_epoch(result.history, data.model.recipe.training);
  if (!kept.empty()) saved += ", as it was " + kept;
  console.note(result.was_finished ? command.model +
                                         " is finished already, with this data and these settings; "
                                         "there is nothing to resume"
                                   : saved);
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
  for (const std::string& warning : result.warnings) console.warn(warning);
  if (data.train.size() < 500) {
    console.warn(fmt::format("with only {} to learn from, this model's accuracy means nothing",
                             counted(data.train.size(), "row")));
  }
  if (!console.wants_page()) return;
  if (result.was_finished) return console.warn("nothing was trained, so no report is written");
  console.write(report::training_page(run, command.output.command_line));
}

}  // namespace

void run(const Train& command) {
  const std::unique_ptr<Ranks> ranks = join_ranks();
  const bool leads = !ranks || ranks->in_job().rank == 0;
  Console console(command.output, !leads);
  const Recipe recipe = command.recipe.load();
  if (leads) Classifier::check_destination(command.model);
  console.require_other_than_page(command.model);
  const auto lock = leads ? std::make_unique<PathLock>(command.model) : nullptr;
  if (leads) explain_interruptions(command.model, *lock);
  const auto backend = open_for(command, recipe, ranks.get(), console);
  DataSources sources = command.data;
  sources.keep_passages = console.wants_page();
  const TrainingData data = read_training_data(sources, recipe, backend.get(), console.tasks());
  Classifier classifier = Classifier::create(data, *backend);
  introduce(data, classifier, console);

  const TrainingResult result = classifier.train_and_save(
      data, command.model,
      {console.observer(recipe.training.epochs), {.resume = command.resume}, ranks.get()},
      lock.get());
  if (leads) show_results(command, {data, classifier, result}, console);
  if (ranks) ranks->finish();
}

}  // namespace gatework::cli
