// gatework explore
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "gatework/io/printable.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"
#include "tasks.hpp"

namespace gatework::cli {
namespace {

Json json_of(const Phrase& phrase) { return {{"text", phrase.text}, {"times", phrase.times}}; }

Json json_of(const TellingPhrase& phrase) {
  return {
      {"text", phrase.text}, {"share", phrase.share}, {"share_of_others", phrase.share_of_others}};
}

template <class Entry>
Json json_of(const PhraseLists<Entry>& lists) {
  Json json;
  const auto* list = lists.begin();
  for (const char* kind : {"words", "pairs", "triples"}) {
    json[kind] = Json::array();
    for (const Entry& entry : *list++) json[kind].push_back(json_of(entry));
  }
  return json;
}

Json json_of(const Exploration& found) {
  const Lengths& lengths = found.lengths;
  Json json = {{"rows", to_json(found.report)}, {"labels", Json::object()}};
  json["rows"].erase("cut");
  json["rows"]["blank_text"] = found.report.rows.blank_text;
  json["rows"]["blank_label"] = found.report.rows.blank_label;
  json["base_rate"] = found.base_rate();
  json["duplicates"] = {{"rows", found.duplicates.rows},
                        {"conflicting_texts", found.duplicates.conflicting_texts},
                        {"conflicting_rows", found.duplicates.conflicting_rows}};
  json["tokens"] = {{"total", lengths.total},       {"distinct", found.words},
                    {"shortest", lengths.shortest}, {"median", lengths.median},
                    {"longest", lengths.longest},   {"cuts", Json::array()}};
  for (const auto [limit, rows, tokens] : lengths.cuts) {
    json["tokens"]["cuts"].push_back({{"limit", limit}, {"rows", rows}, {"tokens", tokens}});
  }
  json["shortcuts"] = to_json(found.audit);
  json["frequent"] = json_of(found.frequent);
  for (const ClassSummary& summary : found.classes) {
    json["labels"][summary.label] = summary.rows;
    json["classes"][summary.label] = {{"frequent", json_of(summary.frequent)},
                                      {"telling", json_of(summary.telling)}};
  }
  return json;
}

template <class Entry>
std::string first_few(const std::vector<Entry>& phrases, std::size_t count) {
  const auto texts = phrases | std::views::take(count) | std::views::transform(&Entry::text);
  return texts.empty() ? "none" : fmt::to_string(fmt::join(texts, " · "));
}

void print_summary(const Exploration& found) {
  const Lengths& lengths = found.lengths;
  std::string tokens =
      fmt::format("{} to {} in a text, median {}; {} distinct", grouped(lengths.shortest),
                  grouped(lengths.longest), grouped(lengths.median), grouped(found.words));
  for (const Lengths::Cut& cut : lengths.cuts) {
    if (cut.limit != lengths.limit) continue;
    tokens +=
        fmt::format("; the limit of {} cuts {}", grouped(cut.limit), counted(cut.rows, "row"));
  }
  print(TextTable{
      {{"rows", report::describe(found.report.rows)},
       {"duplicates", report::describe(found.duplicates)},
       {"tokens", tokens},
       {"base rate", percent(found.base_rate(), 1) + ", by always giving the commonest label"},
       {}},
      2});
  print(report::class_balance(found));

  TextTable phrases = {{{},
                        {"frequent words", first_few(found.frequent[0], 8)},
                        {"frequent pairs", first_few(found.frequent[1], 4)},
                        {"frequent triples", first_few(found.frequent[2], 3)}},
                       2};
  for (const ClassSummary& summary : found.classes | std::views::take(20)) {
    phrases.rows.push_back(
        {"telling of " + excerpt(summary.label), first_few(summary.telling[0], 8)});
  }
  print(phrases);

  const TextTable shortcuts = report::audit_table(found.audit, true);
  if (shortcuts.rows.size() == 1) return fmt::print("\n{}\n", report::no_shortcuts(found.audit));
  fmt::print("\nShortcuts, each scored alone on {}, where the commonest label scores {}.\n",
             counted(found.audit.held_out_rows, "held-out row"), percent(found.audit.baseline, 1));
  print(shortcuts);
  fmt::print("{}\n", report::shortcut_advice());
}

}  // namespace

void run(const Explore& command) {
  require_classifier_recipe("explore", command.recipe.name);
  Console console(command.output);
  const Exploration found =
      explore(command.data, command.read, command.recipe.load(), command.threads);
  console.report(found.report);
  if (command.output.json) {
    print_json(json_of(found));
  } else {
    print_summary(found);
  }
  if (console.wants_page())
    return console.write(report::explore_page(found, command.output.command_line));
  flush_results();
  console.note("add -o FILE.html for a page with charts, word clouds and more");
}

}  // namespace gatework::cli
