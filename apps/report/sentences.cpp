#include "report/sentences.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"
#include "report/text_table.hpp"

namespace gatework::report {

std::string describe(Shape shape) {
  const char* row = shape.rows == Rows::tokens      ? "distinct token"
                    : shape.rows == Rows::positions ? "position"
                                                    : "sequence";
  return fmt::format("{} per {}", shape.width, row);
}

std::string describe(const RowCounts& rows) {
  std::string text = counted(rows.read, "row") + " read";
  if (rows.skipped() == 0) return text;
  std::vector<std::string> reasons;
  for (const auto& [count, reason] : {std::pair{rows.blank_text, "with a blank text"},
                                      {rows.blank_label, "with a blank label"},
                                      {rows.broken, "broken"},
                                      {rows.rare_label, "with a rare label"},
                                      {rows.dropped_label, "with a dropped label"}}) {
    if (count > 0) reasons.push_back(fmt::format("{} {}", grouped(count), reason));
  }
  return fmt::format("{}, {} used; skipped {}", text, grouped(rows.used()),
                     fmt::join(reasons, ", "));
}

std::string describe(const ChosenColumns& columns) {
  if (columns.text.empty()) return columns.file + ": empty";
  return fmt::format("{}: text from {}{}", columns.file, excerpts(columns.text),
                     columns.label.empty() ? "" : "; label from " + excerpt(columns.label));
}

std::string describe(const Duplicates& duplicates) {
  if (duplicates.rows == 0) return "no text is repeated";
  const std::string repeats = counted(duplicates.rows, "row") + " with the text of an earlier one";
  if (duplicates.conflicting_texts == 0) return repeats + ", and always its label";
  return fmt::format("{}; {} with conflicting labels, on {}", repeats,
                     counted(duplicates.conflicting_texts, "text"),
                     counted(duplicates.conflicting_rows, "row"));
}

std::string describe(const EpochReport& epoch, TaskKind task) {
  const auto scores = [task](const Score& score) {
    return fmt::format("loss {:.4f}{}", score.loss,
                       has_accuracy(task) ? "  accuracy " + percent(score.accuracy) : "");
  };
  return fmt::format("{}{}  ({:.1f} s, {})", scores(epoch.training),
                     epoch.validation ? "  validation " + scores(*epoch.validation) : "",
                     epoch.seconds, describe_speed(epoch, task));
}

std::string describe_speed(const EpochReport& epoch, TaskKind task) {
  constexpr std::array positions = {"tokens", "patches", "steps", "characters"};
  return fmt::format("{} {}/s", grouped(std::llround(epoch.positions / epoch.seconds)),
                     positions[static_cast<int>(task)]);
}

std::string describe(const Network& network, Precision precision) {
  return fmt::format(
      "{}; {} kernels on {} in {}", counted(network.parameters().count(), "parameter"),
      name_of(network.schedule()), name_of(network.backend().device()), name_of(precision));
}

std::string describe_kept_epoch(std::span<const EpochReport> history,
                                const TrainingSettings& settings) {
  if (history.empty() || !history.back().validation || settings.patience == 0) return "";
  const EpochReport& kept = kept_epoch(history, settings);
  const EpochReport& lowest = *std::ranges::min_element(
      history, {}, [](const EpochReport& any) { return any.validation.value_or(Score{}).loss; });
  if (&kept != &lowest) {
    return fmt::format(
        "after epoch {}; epoch {} had a lower validation loss, but ended before training.min_steps "
        "= {}",
        kept.epoch, lowest.epoch, settings.min_steps);
  }
  if (&kept == &history.back()) return "";
  return fmt::format("at its best, after epoch {}", kept.epoch);
}

std::string describe_split(Index train, Index valid, Index test, std::string_view noun) {
  return fmt::format("{} to train on, {} to validate, {} to test", counted(train, noun),
                     grouped(valid), grouped(test));
}

const char* warning_of(const Prediction& prediction) {
  if (prediction.uninformed) {
    return "the text has no word that the model knows, so this is the class's share in training";
  }
  return prediction.cut ? "the text was cut short at the model's token limit" : nullptr;
}

std::string describe(const Model& model) {
  std::string text = fmt::format("a vocabulary of {}", grouped(model.dictionary().entries()));
  const auto* encoder = model.recipe.find<EncoderRules>();
  if (encoder != nullptr) {
    text = fmt::format("{} {} from {}", model.featurizer->inputs()[0].features,
                       encoder->components > 0 ? "principal components" : "features",
                       excerpt(encoder->name));
  }
  if (const auto* learner = model.recipe.find<LearnerSettings>()) {
    if (encoder != nullptr) text += fmt::format(" in {}", name_of(model.precision()));
    return fmt::format("{}, and the learner {}", text, name_of(learner->kind));
  }
  return fmt::format("{}, {}", text, describe(*model.scorer->network(), model.precision()));
}

std::string shortcut_warning(const Audit& audit) {
  std::vector<std::string> named;
  std::array<int, 4> of_kind = {};
  for (const Finding& finding : audit.findings) {
    if (!finding.is_shortcut || ++of_kind[static_cast<int>(finding.kind)] > 2) continue;
    named.push_back(fmt::format("{} ({})", finding.feature(), percent(finding.accuracy, 0)));
  }
  if (named.empty()) return "";
  return fmt::format(
      "one feature alone predicts the label, where the commonest label scores {}: {}. Scores on "
      "this data may not hold elsewhere{}",
      percent(audit.baseline, 0), fmt::join(named, ", "),
      advice("; see `gatework explore`, {} and {}",
             {setting::strip.name(), setting::split_by.name()}));
}

std::string shortcut_advice() {
  return "A model that can see one will lean on it, and may fail on text from anywhere else." +
         advice("\n{} and {} remove text; train {} tests on unseen sources.",
                {setting::strip.name(), setting::drop_words.name(), setting::split_by.name()});
}

const char* no_shortcuts(const Audit& audit) {
  return audit.held_out_rows < 40
             ? "There are too few rows to find shortcuts."
             : "No shortcut: no token, column, share of capitals or length gives the label away.";
}

std::string describe_overtaking(std::span<const ShapeTimings> results) {
  const auto verdict = [&](bool end_to_end) -> std::string {
    const std::optional<LayerShape> shape = gpu_overtakes(results, end_to_end);
    if (!shape) return "is behind the CPU even at the largest size";
    return fmt::format(
        "is ahead from batch {}, {} steps, hidden {} upward, by amount of arithmetic",
        grouped(std::ssize(shape->lengths)), grouped(shape->mean_length()), grouped(shape->hidden));
  };
  return fmt::format("The GPU {}.\nEnd to end, it {}.", verdict(false), verdict(true));
}

}  // namespace gatework::report
