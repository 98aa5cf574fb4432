// The pages of `train`, `eval` and `compare`, for a text classifier.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "report/charts.hpp"
#include "report/pages.hpp"
#include "report/sections.hpp"
#include "report/sentences.hpp"
#include "report/tables.hpp"

namespace gatework::report {
namespace {

Html scatter(const TrainingData& data, Index across, Index up) {
  const Pca& pca = *data.model.dictionary().pca;
  const auto axis = [&](Index component) -> Axis {
    return {fmt::format("component {}, {} of the variance", component + 1,
                        percent(pca.shares[component], 1))};
  };
  Plot plot = {.x = axis(across), .y = axis(up), .style = Plot::Style::specks};
  const std::vector<Index> classes = largest_classes(data.model.class_rows);
  for (const Index k : classes) plot.series.push_back({data.model.schema.classes[k]});
  const Index shown = std::min<Index>(data.train.size(), 1200);
  for (Index number = 0; number < shown; ++number) {
    const Index row = number * data.train.size() / shown;
    const float* place = &data.train.inputs[0].features[row * pca.components()];
    const auto series = std::ranges::find(classes, data.train.labels[row]);
    if (series == classes.end()) continue;
    plot.series[series - classes.begin()].points.emplace_back(place[across], place[up]);
  }
  return draw(plot);
}

void add_components(const TrainingData& data, Page& page) {
  const Index components = std::min<Index>(data.model.dictionary().pca->components(), 3);
  std::vector<Html> plots;
  for (Index up = 1; up < components; ++up) {
    for (Index across = 0; across < up; ++across) {
      plots.push_back(
          figure(fmt::format("{} and {}", across + 1, up + 1), scatter(data, across, up)));
    }
  }
  if (plots.empty()) return;
  page.section(
      "Principal components",
      "Of the encoder's vectors, for up to 1,200 training rows of the six largest classes.");
  page.add(grid(plots));
}

void add_model(const Model& model, Page& page) {
  std::vector<std::string> inputs = {excerpts(model.schema.text)};
  if (model.schema.separate_columns)
    inputs.assign_range(std::views::transform(model.schema.text, excerpt));
  if (model.featurizer->inputs().back().bag) inputs.emplace_back("n-grams, by TF-IDF");
  if (model.featurizer->encoder() != nullptr) inputs[0] += ", by the encoder";
  page.add(paragraph(fmt::format("The recipe {}: {}.", model.recipe.name, describe(model))));
  add_layers(model.scorer->network(), inputs, format_recipe(model.recipe), page);
}

void add_models(const Classifier& classifier, const std::string& command, Page& page) {
  page.section("The model");
  for (const Model& model : classifier.models()) add_model(model, page);
  page.add_command(command);
}

void add_warnings(std::span<const ReadReport> reports, const Audit& audit, Page& page) {
  for (const ReadReport& report : reports) page.add(warnings(report.warnings));
  if (const std::string text = shortcut_warning(audit); !text.empty()) page.add(warnings({text}));
}

Html accuracy_against(const Comparison& comparison, Axis x, double Entry::* measure) {
  Plot plot = {.x = std::move(x), .y = {"test accuracy", as_percent}, .style = Plot::Style::dots};
  for (const Entry& entry : std::span(comparison.entries).subspan(1)) {
    plot.series.push_back({entry.name, {{entry.*measure, entry.test.confusion().accuracy()}}});
  }
  return draw(plot);
}

}  // namespace

Page training_page(const TrainingRun& run, const std::string& command) {
  const TrainingData& data = run.data;
  Page page("Training of " + data.model.recipe.name,
            describe_split(data.train.size(), data.valid.size(), data.test.size()));
  if (data.test.size() > 0) page.add(score_facts(run.result.test));
  add_warnings(data.reports, data.audit, page);
  page.add(warnings(run.result.warnings));
  if (!run.result.history.empty())
    add_learning(run.result.history, data.model.recipe.training, TaskKind::text, page);
  if (!run.result.leaderboard.empty()) {
    page.section("Leaderboard", "By cross-validation on the training rows. The first was kept.");
    std::vector<std::vector<double>> bars;
    bars.reserve(run.result.leaderboard.size());
    for (const Standing& standing : run.result.leaderboard) bars.push_back({standing.accuracy});
    page.add(table(leaderboard_table(run.result.leaderboard), bars, true));
  }
  if (data.model.dictionary().pca) add_components(data, page);
  if (data.test.size() > 0) add_scores(run.result.test, page);
  add_models(run.classifier, command, page);
  return page;
}

Page evaluation_page(const Classifier& classifier, const Evaluation& evaluation,
                     const std::string& command) {
  Page page("Evaluation of " + classifier.name(), describe(evaluation.report.rows));
  page.add(score_facts(evaluation));
  page.add(warnings(evaluation.report.warnings));
  page.add(warnings(evaluation.warnings()));
  add_scores(evaluation, page);
  add_models(classifier, command, page);
  return page;
}

Page comparison_page(const Comparison& comparison, const std::string& command) {
  Page page("Recipes compared",
            describe_split(comparison.rows[0], comparison.rows[1], comparison.rows[2]));
  add_warnings(comparison.reports, comparison.audit, page);
  page.add(warnings(comparison.failures));
  page.section("On the test rows", comparison_legend);
  std::vector<std::vector<double>> bars;
  bars.reserve(comparison.entries.size());
  for (const Entry& entry : comparison.entries) bars.push_back({entry.test.confusion().accuracy()});
  page.add(table(comparison_table(comparison), bars, true));
  constexpr Axis::Scale logarithmic = Axis::Scale::logarithmic;
  page.add(
      grid({figure("Against training time", accuracy_against(comparison, {"seconds", logarithmic},
                                                             &Entry::training_seconds)),
            figure("Against prediction speed",
                   accuracy_against(comparison, {"texts a second", logarithmic},
                                    &Entry::texts_per_second))}));
  page.add_command(command);
  return page;
}

}  // namespace gatework::report
