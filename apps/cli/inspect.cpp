// gatework inspect
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/nlp/language_model.hpp"
#include "report/pages.hpp"
#include "report/tables.hpp"
#include "tasks.hpp"

namespace gatework::cli {
namespace {

Json describe(const LayerSurvey& layer) {
  Json json = {{"name", layer.name}, {"direction", layer.direction}, {"dead_units", Json::array()}};
  json["cell"] = name_of(layer.cell);
  for (const auto [place, gate] : std::views::enumerate(gates_of(layer.cell))) {
    const auto [low, high] = saturation(layer.units, place);
    json["saturation"][gate.name] = {{"low", low}, {"high", high}};
  }
  for (std::size_t unit = 0; unit < layer.units.size(); ++unit) {
    json["memory_length"].push_back(layer.units[unit].memory_length());
    if (layer.units[unit].is_dead()) json["dead_units"].push_back(unit);
  }
  for (const std::vector<Excitement>& passages : layer.excitements) {
    Json& list = json["excitements"].emplace_back(Json::array());
    for (const auto& [h, place, before, token, after] : passages) {
      list.push_back(
          {{"h", h}, {"place", place}, {"before", before}, {"token", token}, {"after", after}});
    }
  }
  return json;
}

// An object, without its closing brace.
std::string opening_of(const Json& json) {
  std::string text = report::dump(json);
  text.pop_back();
  return text;
}

// The millions of values go straight to the output, and not through a tree.
void print_as_json(const Inspection& found, Json head) {
  head["tokens"] = found.tokens;
  for (const auto& [tokens, probability] : found.course) {
    head["course"].push_back({{"tokens", tokens}, {"probability", probability}});
  }
  fmt::print(R"({},"layers":[)", opening_of(head));
  const std::vector<LayerSurvey> surveys = layer_surveys(found);
  for (std::size_t at = 0; at < surveys.size(); ++at) {
    const LstmRecord& record = found.layers[at];
    Json layer = describe(surveys[at]);
    layer["first_token"] = found.first_tokens[record.input];
    layer["effect"] = record.effect;
    layer["gradient"] = record.gradient;
    fmt::print("{}{}", at == 0 ? "" : ",", opening_of(layer));
    for (std::size_t k = 0; k < record.values.size(); ++k) {
      fmt::print(R"(,"{}":[)", quantities_of(record.cell)[k].name);
      for (Index token = 0; token < record.positions(); ++token) {
        const auto units =
            std::span(record.values[k]).subspan(token * record.hidden, record.hidden);
        fmt::print("{}[{}]", token == 0 ? "" : ",", fmt::join(units, ","));
      }
      fmt::print("]");
    }
    fmt::print("}}");
  }
  fmt::print("]}}\n");
}

void inspect_text(const Inspect& command, Classifier& classifier, Console& console) {
  const Inspection found = inspect(classifier, Texts(command.inputs.begin(), command.inputs.end()));
  if (command.output.json) {
    print_as_json(found, to_json(found.prediction, classifier));
  } else {
    fmt::print("{} read; the verdict is {}, at {}\n", counted(std::ssize(found.tokens), "token"),
               excerpt(found.classes[found.prediction.label]),
               percent(found.prediction.probabilities[found.prediction.label]));
    print(report::unit_table(layer_surveys(found)));
  }
  if (console.wants_page()) console.write(report::inspection_page(found));
}

void inspect_data(const Inspect& command, Classifier& classifier, Console& console) {
  const Survey found = survey(classifier, command.data, command.read);
  console.report(found.report);
  if (command.output.json) {
    Json json = {{"rows", to_json(found.report)}, {"tokens", found.tokens}};
    for (const LayerSurvey& layer : found.layers) json["layers"].push_back(describe(layer));
    print_json(json);
  } else {
    fmt::print("over {}\n", counted(found.tokens, "token"));
    print(report::unit_table(found.layers));
  }
  if (console.wants_page()) console.write(report::survey_page(found, command.output.command_line));
}

void explain_units(const Inspect& command, Console& console) {
  if (command.output.json || console.wants_page()) return;
  flush_results();
  console.note(
      "saturation is at a gate's low end + its high, and memory is in steps; "
      "add -o FILE.html for a page that shows every unit");
}

}  // namespace

void inspect_classifier(const Inspect& command) {
  Console console(command.output);
  const auto backend = command.open();
  Classifier classifier = console.load(command.model, command.encoder, *backend);
  (command.inputs.empty() ? inspect_data : inspect_text)(command, classifier, console);
  explain_units(command, console);
}

void inspect_language(const Inspect& command) {
  constexpr std::size_t passage = 2000;
  if (command.inputs.size() > 1) throw Error("a language model reads one text; give --input once");
  Console console(command.output);
  const auto backend = command.open_for({});
  LanguageModel model = LanguageModel::load(command.model, *backend);
  CodePoints text = command.inputs.empty()
                        ? read_code_points(command.data, command.read.table.encoding)
                        : code_points_of(command.inputs[0]);
  if (command.inputs.empty() && text.size() > passage) {
    console.note(fmt::format("showing the first {} of {}; --input takes any other passage",
                             grouped(passage), counted(std::ssize(text), "character")));
    text.resize(passage);
  }
  warn_of_unknown(model.alphabet().encode(text), "the text", console);
  const Inspection found = model.inspect(text);
  if (command.output.json) {
    print_as_json(found, Json::object());
  } else {
    fmt::print("{} read\n", counted(std::ssize(text), "character"));
    print(report::unit_table(layer_surveys(found)));
  }
  if (console.wants_page()) console.write(report::inspection_page(found));
  explain_units(command, console);
}

}  // namespace gatework::cli
