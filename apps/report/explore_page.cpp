#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "report/charts.hpp"
#include "report/pages.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"

namespace gatework::report {
namespace {

using Shades = std::vector<std::vector<double>>;
using Classes = std::vector<const ClassSummary*>;

constexpr const char* phrase_kinds[] = {"word", "pair", "triple"};

// The largest first.
Classes largest_of(const Exploration& exploration, std::size_t most) {
  std::vector<std::int64_t> rows(exploration.classes.size());
  std::ranges::transform(exploration.classes, rows.begin(), &ClassSummary::rows);
  Classes classes;
  for (const Index k : largest_classes(rows, most)) classes.push_back(&exploration.classes[k]);
  return classes;
}

void add_audit(const Audit& audit, Page& page) {
  const TextTable shortcuts = audit_table(audit, true);
  page.section("Shortcuts",
               fmt::format("How well one feature alone predicts the label. Each rule is fitted on "
                           "most of the rows and scored on the other {}, where always giving the "
                           "commonest label scores {}.",
                           grouped(audit.held_out_rows), percent(audit.baseline, 1)));
  if (shortcuts.rows.size() > 1) {
    page.add(warnings({fmt::format("These give the label away. {}", shortcut_advice())}));
    page.add(table(shortcuts));
  } else {
    page.add(paragraph(no_shortcuts(audit)));
  }
  const TextTable others = audit_table(audit, false);
  if (others.rows.size() > 1) page.add(folded("The best of the other features", table(others)));
}

Html histogram(const Exploration& exploration) {
  const Lengths& lengths = exploration.lengths;
  Plot plot = {.x = {"tokens", Axis::Scale::whole},
               .y = {"share of the class's rows", Axis::Scale::percent},
               .style = Plot::Style::areas,
               .marker = std::pair(lengths.limit, "token limit")};
  for (const ClassSummary* summary : largest_of(exploration, most_series)) {
    Series& series = plot.series.emplace_back(Series{summary->label, {{0, 0}}});
    for (const std::int64_t rows : summary->histogram) {
      const double from = series.points.back().first;
      const double share = 1.0 * rows / summary->rows;
      series.points.insert(series.points.end(), {{from, share}, {from + lengths.bin_width, share}});
    }
    series.points.emplace_back(series.points.back().first, 0);
  }
  return draw(plot);
}

void add_classes_and_lengths(const Exploration& exploration, Page& page) {
  const Lengths& lengths = exploration.lengths;
  Shades shares;
  for (const ClassSummary& summary : exploration.classes) {
    shares.push_back({0, 0, 1.0 * summary.rows / exploration.report.rows.used()});
  }
  TextTable cuts = {{{"limit", "rows cut", "tokens cut"}}};
  for (const auto [limit, rows, tokens] : lengths.cuts) {
    cuts.rows.push_back({grouped(limit) + (limit == lengths.limit ? " (the recipe's)" : ""),
                         percent(1.0 * rows / exploration.report.rows.used(), 1),
                         percent(tokens / std::max(1.0, 1.0 * lengths.total), 1)});
  }
  page.section("Classes and lengths");
  page.add(grid({figure("Balance", table(class_balance(exploration), shares, true)),
                 figure("Lengths", histogram(exploration),
                        fmt::format("From {} to {} tokens. The last bar includes all longer texts.",
                                    grouped(lengths.shortest), grouped(lengths.longest))),
                 figure("What a token limit would cut", table(cuts))}));
}

Html frequent_tables(const PhraseLists<Phrase>& lists) {
  std::vector<Html> tables;
  for (const auto& [kind, phrases] : std::views::zip(phrase_kinds, lists)) {
    TextTable cells = {{{kind, "times"}}};
    Shades bars;
    for (const Phrase& phrase : phrases | std::views::take(15)) {
      cells.rows.push_back({phrase.text, grouped(phrase.times)});
      bars.push_back({1.0 * phrase.times / phrases.front().times});
    }
    if (!bars.empty()) tables.push_back(table(cells, bars, true));
  }
  return tables.empty() ? paragraph("There are none.") : grid(tables);
}

Html telling_tables(const ClassSummary& summary) {
  std::vector<Html> tables;
  for (std::size_t kind = 0; kind < summary.telling.size(); ++kind) {
    TextTable cells = {{{phrase_kinds[kind], "its rows", "others"}}};
    Shades bars;
    for (const auto& [text, share, of_others] : summary.telling[kind]) {
      cells.rows.push_back({text, percent(share, 1), percent(of_others, 1)});
      bars.push_back({0, share, of_others});
    }
    if (!bars.empty()) tables.push_back(table(cells, bars, true));
  }
  return tables.empty() ? paragraph("Nothing stands out.") : grid(tables);
}

void add_phrases(const Exploration& exploration, Page& page) {
  const Classes classes = largest_of(exploration, 20);
  page.section(
      "Frequent words",
      fmt::format("Without English stop words, single letters and words that most rows have.{}",
                  classes.size() < exploration.classes.size()
                      ? " Only the largest classes are shown."
                      : ""));
  std::vector<Html> clouds = {figure("All rows", word_cloud(exploration.frequent[0]))};
  for (const ClassSummary* summary : classes) {
    clouds.push_back(figure(summary->label, word_cloud(summary->frequent[0])));
  }
  page.add(grid(clouds));
  page.add(frequent_tables(exploration.frequent));
  for (const ClassSummary* summary : classes) {
    page.add(folded("Frequent in " + summary->label, frequent_tables(summary->frequent)));
  }
  page.section(
      "Telling words",
      "Those that most surely mark out a class, with the share of its rows and of the other "
      "rows that have them.");
  for (const ClassSummary* summary : classes) {
    const Html tables = telling_tables(*summary);
    page.add(classes.size() > 3 ? folded(summary->label, tables) : figure(summary->label, tables));
  }
}

void add_duplicates(const Duplicates& duplicates, Page& page) {
  page.section("Duplicates", fmt::format("Apart from case and spacing: {}. Training keeps equal "
                                         "texts on one side of its split.",
                                         describe(duplicates)));
  for (const auto& [passage, rows, labels] : duplicates.examples) {
    page.add(
        quotation(passage, fmt::format("{}, labelled {}", counted(rows, "row"), excerpts(labels))));
  }
}

}  // namespace

Page explore_page(const Exploration& exploration, const std::string& command) {
  const ReadReport& report = exploration.report;
  Page page("What is in the data", describe(report.rows));
  page.add(facts({{grouped(report.rows.used()), "rows used"},
                  {grouped(report.rows.blank_text + report.rows.blank_label), "blank"},
                  {grouped(exploration.duplicates.rows), "duplicates"},
                  {percent(exploration.base_rate(), 1), "base rate"},
                  {grouped(exploration.lengths.median), "tokens in a median text"},
                  {grouped(exploration.words), "distinct tokens"}}));
  page.add(warnings(report.warnings));
  add_audit(exploration.audit, page);
  add_classes_and_lengths(exploration, page);
  add_phrases(exploration, page);
  add_duplicates(exploration.duplicates, page);
  page.add_command(command);
  for (const ChosenColumns& columns : report.columns) page.add(paragraph(describe(columns)));
  return page;
}

}  // namespace gatework::report
