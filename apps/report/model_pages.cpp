// The pages of `train` and `eval`.
#include <algorithm>

#include <fmt/format.h>

#include "gatework/nlp/printable.hpp"
#include "report/charts.hpp"
#include "report/pages.hpp"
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
  for (Index k = 0; k < std::ssize(evaluation.classes()) && plot.series.size() < most_series; ++k) {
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
  page.add(grid({figure("ROC", roc_curves(evaluation), "Chance lies on the diagonal."),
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

Html learning_curve(const TrainingRun& run, Axis y, double Score::*measure) {
  const EpochReport& kept = kept_epoch(run.history, run.data.model.recipe.training);
  Plot plot = {.x = {"epoch", Axis::Scale::whole},
               .y = std::move(y),
               .series = {{"training"}, {"validation"}},
               .style = Plot::Style::dotted_lines};
  for (const EpochReport& at : run.history) {
    plot.series[0].points.emplace_back(at.epoch, at.training.*measure);
    if (at.validation) plot.series[1].points.emplace_back(at.epoch, *at.validation.*measure);
  }
  if (!kept.validation) plot.series.pop_back();
  if (&kept != &run.history.back()) plot.marker = {kept.epoch, "kept"};
  return draw(plot);
}

void add_model(const Classifier& classifier, const std::string& command, Page& page) {
  const ModelDescription& model = classifier.description();
  const Network& network = classifier.network();
  std::vector<std::string> inputs = {excerpts(model.schema.text)};
  if (model.schema.separate_columns) {
    inputs.clear();
    std::ranges::transform(model.schema.text, std::back_inserter(inputs), excerpt);
  }
  if (model.recipe.ngrams.enabled) inputs.emplace_back("n-grams, by TF-IDF");
  page.section(
      "The model",
      fmt::format("{}; {} kernels on {}.", counted(network.parameters().count(), "parameter"),
                  name_of(network.schedule()), name_of(network.backend().device())));
  page.add(diagram(network.summary(), inputs));
  page.section("To repeat it");
  page.add(listing(command));
  page.add(folded("The recipe, with every setting", listing(format_recipe(model.recipe))));
}

}  // namespace

Page training_page(const TrainingRun& run, const std::string& command) {
  const TrainingData& data = run.data;
  Page page(
      "Training of " + data.model.recipe.name,
      fmt::format("{} to train on, {} to validate, {} to test", counted(data.train.size(), "row"),
                  grouped(data.valid.size()), grouped(data.test.size())));
  if (data.test.size() > 0) page.add(score_facts(run.test));
  for (const ReadReport& report : data.reports) page.add(warnings(report.warnings));
  if (const std::string text = shortcut_warning(data.audit); !text.empty())
    page.add(warnings({text}));
  page.add(warnings(run.test.warnings()));
  page.section(
      "Learning",
      "Training scores are taken as each batch is met, with dropout on. Validation scores are "
      "of the model as it would have been saved after that epoch.");
  page.add(
      grid({figure("Loss", learning_curve(run, {.title = "loss", .includes = {0}}, &Score::loss)),
            figure("Accuracy", learning_curve(run, {"accuracy", as_percent}, &Score::accuracy))}));
  if (data.test.size() > 0) add_scores(run.test, page);
  add_model(run.classifier, command, page);
  return page;
}

Page evaluation_page(const Classifier& classifier, const Evaluation& evaluation,
                     const std::string& command) {
  Page page("Evaluation of " + classifier.description().recipe.name,
            describe(evaluation.report.rows));
  page.add(score_facts(evaluation));
  page.add(warnings(evaluation.report.warnings));
  page.add(warnings(evaluation.warnings()));
  add_scores(evaluation, page);
  add_model(classifier, command, page);
  return page;
}

}  // namespace gatework::report
