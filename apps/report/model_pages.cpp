// The pages of `train`, `eval` and `compare`.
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

const Axis::Scale as_percent = Axis::Scale::percent;

Html score_facts(const Evaluation& evaluation) {
  const ConfusionMatrix& confusion = evaluation.confusion();
  const auto [low, high] = confusion.accuracy_interval();
  const std::optional<double> auc = evaluation.outcomes().auc();
  return facts({{percent(confusion.accuracy()),
                 fmt::format("accuracy; 95% interval {} to {}", percent(low, 1), percent(high, 1))},
                {percent(confusion.majority_rate()), "majority class"},
                {fmt::format("{:.4f}", confusion.macro_f1()), "macro F1"},
                {auc ? fmt::format("{:.4f}", *auc) : "none", "AUC"},
                {fmt::format("{:.4f}", evaluation.outcomes().log_loss()), "log loss"},
                {percent(evaluation.outcomes().calibration_error()), "calibration error"}});
}

Html confusion_matrix(const Evaluation& evaluation) {
  const ConfusionMatrix& confusion = evaluation.confusion();
  const TextTable cells = confusion_table(evaluation);
  std::vector<std::vector<double>> shares;
  for (Index actual = 0; actual + 1 < std::ssize(cells.rows); ++actual) {
    const double rows = std::max<Index>(confusion.of_class(actual).support, 1);
    shares.push_back({0});
    for (Index k = 0; k < confusion.classes(); ++k)
      shares.back().push_back(confusion.count(actual, k) / rows);
  }
  return table(cells, shares);
}

Html roc_curves(const Evaluation& evaluation) {
  Plot plot = {.x = {"other rows taken for the class", as_percent, {0, 1}},
               .y = {"the class's rows found", as_percent, {0, 1}},
               .diagonal = true};
  std::vector<std::int64_t> rows(evaluation.classes().size());
  for (Index k = 0; k < std::ssize(rows); ++k) rows[k] = evaluation.confusion().of_class(k).support;
  for (const Index k : largest_classes(rows)) {
    const std::optional<RocCurve> curve = evaluation.outcomes().roc(k);
    if (!curve) continue;
    plot.series.push_back(
        {fmt::format("{}, area {:.3f}", evaluation.classes()[k], curve->area), curve->points});
    if (evaluation.classes().size() == 2) break;
  }
  return plot.series.empty() ? paragraph("It takes rows of two classes.") : draw(plot);
}

Html calibration_curve(const Evaluation& evaluation) {
  Series bins = {"rows, in tenths of confidence"};
  for (const ConfidenceBin& bin : evaluation.outcomes().confidence_bins()) {
    bins.points.emplace_back(bin.confidence, bin.accuracy);
  }
  return draw({.x = {"confidence", as_percent, {1.0 / evaluation.classes().size(), 1}},
               .y = {"accuracy", as_percent, {0, 1}},
               .series = {bins},
               .style = Plot::Style::dotted_lines,
               .diagonal = true});
}

void add_scores(const Evaluation& evaluation, Page& page) {
  page.section("Scores", fmt::format("On {}.", counted(evaluation.confusion().total(), "row")));
  page.add(grid({figure("Confusion matrix", confusion_matrix(evaluation)),
                 figure("By class", table(class_scores(evaluation)))}));
  page.add(grid({figure("ROC", roc_curves(evaluation),
                        "Of up to six classes, the largest. Chance lies on the diagonal."),
                 figure("Calibration", calibration_curve(evaluation),
                        "Below the diagonal, the model is surer than it should be.")}));
  page.section("The most confident mistakes",
               evaluation.mistakes().empty() ? "There are none." : "");
  for (const auto& [passage, label, predicted, confidence] : evaluation.mistakes()) {
    page.add(quotation(passage,
                       fmt::format("Labelled {}, but {} {}", excerpt(evaluation.classes()[label]),
                                   percent(confidence), excerpt(evaluation.classes()[predicted]))));
  }
}

Html learning_curve(const TrainingRun& run, Axis y, double Score::* measure) {
  const EpochReport& kept = kept_epoch(run.result.history, run.data.model.recipe.training);
  Plot plot = {.x = {"epoch", Axis::Scale::whole},
               .y = std::move(y),
               .series = {{"training"}, {"validation"}},
               .style = Plot::Style::dotted_lines};
  for (const EpochReport& at : run.result.history) {
    plot.series[0].points.emplace_back(at.epoch, at.training.*measure);
    if (at.validation) plot.series[1].points.emplace_back(at.epoch, *at.validation.*measure);
  }
  if (!kept.validation) plot.series.pop_back();
  if (&kept != &run.result.history.back()) plot.marker = {kept.epoch, "kept"};
  return draw(plot);
}

Html motion_curves(std::span<const EpochReport> history, const char* title,
                   double LayerUpdate::* measure) {
  Plot plot = {.x = {"epoch", Axis::Scale::whole},
               .y = {title, Axis::Scale::logarithmic},
               .style = Plot::Style::dotted_lines};
  for (std::size_t layer = 0; layer < history.front().layers.size(); ++layer) {
    Series& series = plot.series.emplace_back(Series{history.front().layers[layer].layer});
    for (const EpochReport& at : history)
      series.points.emplace_back(at.epoch, at.layers[layer].*measure);
  }
  return draw(plot);
}

void add_learning(const TrainingRun& run, Page& page) {
  page.section(
      "Learning",
      "Training scores are taken as each batch is met, with dropout on. Validation scores are "
      "of the model as it would have been saved after that epoch.");
  page.add(
      grid({figure("Loss", learning_curve(run, {.title = "loss", .includes = {0}}, &Score::loss)),
            figure("Accuracy", learning_curve(run, {"accuracy", as_percent}, &Score::accuracy))}));
  page.add(
      grid({figure("Gradients", motion_curves(run.result.history, "norm", &LayerUpdate::gradient),
                   "Of each layer in a typical step, before any clipping."),
            figure("Updates", motion_curves(run.result.history, "norm", &LayerUpdate::update),
                   "How far that step moved the layer's parameters.")}));
}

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
  if (model.scorer->network() != nullptr)
    page.add(diagram(model.scorer->network()->summary(), inputs));
  page.add(folded("The recipe, with every setting", listing(format_recipe(model.recipe))));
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
  if (!run.result.history.empty()) add_learning(run, page);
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
