#include "report/sections.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "report/charts.hpp"
#include "report/tables.hpp"

namespace gatework::report {
namespace {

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

Html learning_curve(std::span<const EpochReport> history, const TrainingSettings& settings, Axis y,
                    double Score::* measure) {
  const EpochReport& kept = kept_epoch(history, settings);
  Plot plot = {.x = {"epoch", Axis::Scale::whole},
               .y = std::move(y),
               .series = {{"training"}, {"validation"}},
               .style = Plot::Style::dotted_lines};
  for (const EpochReport& at : history) {
    plot.series[0].points.emplace_back(at.epoch, at.training.*measure);
    if (at.validation) plot.series[1].points.emplace_back(at.epoch, *at.validation.*measure);
  }
  if (!kept.validation) plot.series.pop_back();
  if (&kept != &history.back()) plot.marker = {kept.epoch, "kept"};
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

}  // namespace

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

void add_scores(const Evaluation& evaluation, Page& page, std::string_view noun) {
  page.section("Scores", fmt::format("On {}.", counted(evaluation.confusion().total(), noun)));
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

void add_learning(std::span<const EpochReport> history, const TrainingSettings& settings,
                  TaskKind task, Page& page) {
  page.section(
      "Learning",
      "Training scores are taken as each batch is met, with dropout on. Validation scores are "
      "of the model as it would have been saved after that epoch.");
  std::vector<Html> curves = {figure(
      "Loss", learning_curve(history, settings, {.title = "loss", .includes = {0}}, &Score::loss))};
  if (has_accuracy(task)) {
    curves.push_back(figure(
        "Accuracy", learning_curve(history, settings, {"accuracy", as_percent}, &Score::accuracy)));
  }
  page.add(grid(curves));
  page.add(grid({figure("Gradients", motion_curves(history, "norm", &LayerUpdate::gradient),
                        "Of each layer in a typical step, before any clipping."),
                 figure("Updates", motion_curves(history, "norm", &LayerUpdate::update),
                        "How far that step moved the layer's parameters.")}));
}

void add_layers(const Network* network, std::span<const std::string> inputs,
                const std::string& recipe, Page& page) {
  if (network != nullptr) page.add(diagram(network->summary(), inputs));
  page.add(folded("The recipe, with every setting", listing(recipe)));
}

}  // namespace gatework::report
