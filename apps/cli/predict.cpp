// gatework predict, for a text classifier
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "report/highlights.hpp"
#include "report/sentences.hpp"
#include "report/text_table.hpp"
#include "tasks.hpp"

namespace gatework::cli {
namespace {

void print_verdict(const Prediction& prediction, const Classifier& classifier) {
  const char* warning = report::warning_of(prediction);
  fmt::print("{}\t{}{}{}\n", printable(classifier.classes()[prediction.label]),
             percent(prediction.probabilities[prediction.label]), warning == nullptr ? "" : "\t",
             warning == nullptr ? "" : warning);
}

void print_skipped(std::string_view file, std::int64_t line, std::string_view fault, bool as_json) {
  if (!as_json) return fmt::print("-\t-\tskipped {}:{}: {}\n", file, line, fault);
  print_json_from(file, line,
                  {{"label", nullptr},
                   {"probabilities", nullptr},
                   {"skipped", true},
                   {"warning", fmt::format("skipped: {}", fault)}});
}

void print(const Answer& answer, const Classifier& classifier, bool as_json) {
  if (!answer.fault.empty()) return print_skipped(answer.file, answer.line, answer.fault, as_json);
  if (!as_json) return print_verdict(answer, classifier);
  print_json_from(answer.file, answer.line, to_json(answer, classifier));
}

// Blue for the verdict and orange against, on a background if the word is among the strongest.
std::string coloured(const report::Highlight& piece) {
  std::string text(piece.text);
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  if (std::abs(piece.strength) < 0.1F) return printable(text);
  const char* style = std::abs(piece.strength) > 0.4F ? ";7" : "";
  return fmt::format("\x1b[38;5;{}{}m{}\x1b[0m", piece.strength > 0 ? 33 : 208, style,
                     printable(text));
}

void print(const Explanation& found, const Texts& texts, const Classifier& classifier) {
  print_verdict(found.prediction, classifier);
  const char* no_colour = std::getenv("NO_COLOR");
  const bool has_colour = isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == 0);
  for (const bool for_verdict : {true, false}) {
    std::vector<std::string> words;
    for (const auto& [span, weight] : found.strongest(8, for_verdict)) {
      const std::string_view word = texts[span.column].substr(span.bytes.begin, span.bytes.size());
      words.push_back(fmt::format("{} {:.2f}", excerpt(word), std::abs(weight)));
    }
    if (words.empty()) continue;
    const std::string title =
        "for " + classifier.classes()[for_verdict ? found.prediction.label : found.rival];
    fmt::print("  {}: {}\n", coloured({title, has_colour ? (for_verdict ? 1.0F : -1.0F) : 0}),
               fmt::join(words, ", "));
  }
  for (std::size_t column = 0; has_colour && column < texts.size(); ++column) {
    std::string line;
    for (const auto& piece : report::highlights(found, column, texts[column]))
      line += coloured(piece);
    if (!line.empty()) fmt::print("  {}\n", line);
  }
}

// There is a text for each column. Returns whether they were cut short.
bool print_explanation(Classifier& classifier, const Texts& texts, bool as_json,
                       const Example& row = {}) {
  const Explanation found = explain(classifier, texts);
  if (as_json) {
    print_json_from(row.file, row.line, to_json(found, texts, classifier));
  } else {
    print(found, texts, classifier);
  }
  return found.prediction.cut;
}

ReadReport explain_rows(Classifier& classifier, const Predict& command, ReadOptions options) {
  options.model = classifier.schema();
  ExampleReader reader(command.data, options, ReadPurpose::predict);
  std::string joined;
  std::int64_t cut_rows = 0;
  while (const Example* example = reader.next()) {
    if (!example->fault.empty()) {
      print_skipped(example->file, example->line, example->fault, command.output.json);
      continue;
    }
    const Texts texts = classifier.by_column(*example, joined);
    if (print_explanation(classifier, texts, command.output.json, *example)) ++cut_rows;
  }
  ReadReport report = reader.report();
  report.cut_rows = cut_rows;
  return report;
}

}  // namespace

void predict_labels(const Predict& command) {
  Console console(command.output);
  const auto backend = command.open();
  Classifier classifier = console.load(command.model, command.encoder, *backend);
  if (command.compute.precision) console.note_precision(classifier);
  const auto show = [&](const Answer& one) { print(one, classifier, command.output.json); };
  if (!command.inputs.empty()) {
    const Texts texts(command.inputs.begin(), command.inputs.end());
    if (!command.explain) return show({classifier.predict(texts)});
    print_explanation(classifier, classifier.by_column(texts), command.output.json);
    return;
  }
  ReadOptions options = command.read;
  options.table.on_wait = flush_results;
  const ReadReport report = command.explain ? explain_rows(classifier, command, options)
                                            : classifier.predict(command.data, options, show);
  flush_results();
  console.report(report);
}

}  // namespace gatework::cli
