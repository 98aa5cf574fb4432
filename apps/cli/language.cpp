// The commands for a language model, but for `inspect`.
#include <cmath>
#include <numbers>
#include <random>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "gatework/nlp/language_model.hpp"
#include "report/sections.hpp"
#include "tasks.hpp"
#include "training_session.hpp"

namespace gatework::cli {
namespace {

double bits_of(const Score& score) { return score.loss / std::numbers::ln2; }

Json loss_json(const Score& score, const CharacterText& text) {
  return {{"loss", score.loss},
          {"bits", bits_of(score)},
          {"perplexity", std::exp(score.loss)},
          {"accuracy", score.accuracy},
          {"characters", text.size()},
          {"unknown_characters", text.unknown}};
}

void print_loss(std::string_view title, const Score& score) {
  fmt::print(
      "{} {:.4f} nats a character ({:.3f} bits, perplexity {:.2f}) on {}; the likeliest was right "
      "for {}\n",
      title, score.loss, bits_of(score), std::exp(score.loss), counted(score.examples, "character"),
      percent(score.accuracy, 1));
}

report::Page language_page(std::string_view kind, const LanguageModel& model, const Score& score,
                           std::span<const EpochReport> history, const OutputFlags& output) {
  const LanguageRecipe& recipe = model.recipe();
  report::Page page(fmt::format("{} of {}", kind, recipe.name),
                    "An alphabet of " + counted(model.alphabet().size() - 1, "character"));
  if (score.examples > 0) {
    page.add(report::facts(
        {{fmt::format("{:.4f}", score.loss), "nats a character, on " + grouped(score.examples)},
         {fmt::format("{:.3f}", bits_of(score)), "bits a character"},
         {percent(score.accuracy, 1), "guessed right"}}));
  }
  if (!history.empty()) report::add_learning(history, recipe.training, TaskKind::language, page);
  std::string sample;
  model.generate({}, {}, [&sample](std::string_view character) { sample += character; });
  page.section("What it writes", fmt::format("At a temperature of {}.", Sampling().temperature));
  page.add(report::listing(sample));
  page.section("The model");
  report::add_layers(&model.network(), std::array<std::string, 1>{"characters"}, recipe.toml(),
                     page);
  page.add_command(output.command_line);
  return page;
}

}  // namespace

void warn_of_unknown(const CharacterText& text, std::string_view where, Console& console) {
  if (text.unknown == 0) return;
  console.warn(fmt::format(
      "{} has {} outside the model's alphabet, which it takes for one unknown character", where,
      counted(text.unknown, "character")));
}

void train_language(const Train& command) {
  LanguageRecipe recipe = load_for<LanguageRules>(command);
  TrainingSession session(command);
  Console& console = session.console;
  const LanguageData data = read_language_data(command.data, std::move(recipe));
  console.note(fmt::format(
      "{}; an alphabet of {}",
      report::describe_split(data.train.size(), data.valid.size(), data.test.size(), "character"),
      grouped(data.alphabet.size() - 1)));
  session.run<LanguageModel>(data, [&](LanguageModel& model,
                                       const std::vector<EpochReport>& history) {
    const Score score = model.evaluate(data.test);
    if (command.output.json) {
      Json json = report::describe_training(model.network(), history, data.recipe.training,
                                            TaskKind::language);
      json["split"] = {
          {"train", data.train.size()}, {"valid", data.valid.size()}, {"test", data.test.size()}};
      if (score.examples > 0) json["test"] = loss_json(score, data.test);
      print_json(json);
    } else if (score.examples > 0) {
      print_loss("test loss", score);
    }
    warn_of_unknown(data.test, "the test text", console);
    if (session.wants_report(history.empty()))
      console.write(language_page("Training", model, score, history, command.output));
  });
}

void evaluate_language(const Eval& command) {
  Console console(command.output);
  const auto backend = open_for_network(command, command.data, 1);
  LanguageModel model = LanguageModel::load(command.model, *backend);
  const CharacterText text =
      model.alphabet().encode(read_code_points(command.data, command.read.table.encoding));
  const Score score = model.evaluate(text);
  if (command.output.json) {
    Json json = report::describe_backend(model.network());
    json.update(loss_json(score, text));
    print_json(json);
  } else {
    print_loss("loss", score);
  }
  warn_of_unknown(text, "the text", console);
  if (console.wants_page())
    console.write(language_page("Evaluation", model, score, {}, command.output));
}

void generate_text(const Generate& command) {
  Console console(command.output);
  const auto backend = command.compute.open([] { return 0; });
  const LanguageModel model = LanguageModel::load(command.model, *backend);
  const CharacterText prompt = model.alphabet().encode(code_points_of(command.input));
  warn_of_unknown(prompt, "--input", console);
  Sampling sampling = command.sampling;
  sampling.seed = command.seed ? *command.seed : std::random_device()();
  if (command.output.json) {
    std::string text;
    model.generate(prompt, sampling, [&text](std::string_view character) { text += character; });
    return print_json({{"input", command.input}, {"text", text}, {"seed", sampling.seed}});
  }

  // A pipe gets exactly the text. A terminal must not obey a control character that was learnt.
  const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  Index pieces = 0;
  const auto show = [&](std::string_view text) {
    fmt::print("{}", is_terminal && text != "\t" ? printable_lines(text) : std::string(text));
    if (is_terminal || ++pieces % 64 == 0) flush_results();
  };
  show(command.input);
  model.generate(prompt, sampling, show);
  if (!is_terminal) return;
  show("\n");
  if (!command.seed && sampling.temperature > 0)
    console.note(fmt::format("--seed {} repeats this", sampling.seed));
}

void describe_language(const Info& command) {
  const auto backend = make_backend();
  const LanguageModel model = LanguageModel::load(command.model.value_or(""), *backend);
  const std::string letters = as_utf8(model.alphabet().codes());
  print_info(command, NetworkInfo(model), {{"characters", letters}},
             {{{"alphabet", fmt::format("{}, the commonest first: {}",
                                        counted(model.alphabet().size() - 1, "character"),
                                        excerpt(letters))}}});
}

}  // namespace gatework::cli
