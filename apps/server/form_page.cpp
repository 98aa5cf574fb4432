#include "server/form_page.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "gatework/io/printable.hpp"
#include "report/highlights.hpp"
#include "server/requests.hpp"

namespace gatework::server {
namespace {

using namespace report;

// No model has earned the right to say 100%.
std::string modest_percent(double share) {
  if (share > 0.999) return "over 99.9%";
  return share < 0.001 ? "under 0.1%" : percent(share, 1);
}

std::string describe_training(const Classifier& classifier) {
  const std::vector<std::int64_t>& rows = classifier.class_rows();
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < rows.size() && rows.size() <= 8; ++k) {
    parts.push_back(fmt::format("{} {}", grouped(rows[k]), excerpt(classifier.classes()[k])));
  }
  if (parts.empty()) parts.push_back(fmt::format("{} classes", rows.size()));
  return fmt::format("It is the recipe {}, trained on {}: {}.", excerpt(classifier.name()),
                     counted(std::reduce(rows.begin(), rows.end()), "text"),
                     fmt::join(parts, ", "));
}

std::string describe_score(const std::optional<Scorecard>& card) {
  if (!card) return "Its file records no score.";
  return fmt::format(
      "It was right on {} of {} {}, where always giving the commonest label scores {}.",
      percent(card->accuracy, 1), grouped(card->rows),
      card->on_test_rows ? "others, held out to test it" : "others that guided its training",
      percent(card->majority_rate, 1));
}

std::vector<std::string> notices_for(const Classifier& classifier, const Explanation& verdict) {
  if (verdict.prediction.uninformed) {
    return {
        "The text has no word that the model knows. The shares above are only those of its "
        "training texts."};
  }
  std::vector<std::string> notices;
  if (verdict.unknown_share > 0.3) {
    notices.push_back(
        fmt::format("{} of the words are new to the model, so this verdict rests on little.",
                    percent(verdict.unknown_share, 0)));
  }
  if (verdict.prediction.cut)
    notices.emplace_back("The text was cut short: the model read only its beginning.");
  if (!classifier.can_explain())
    notices.emplace_back("This kind of model cannot show which words counted.");
  return notices;
}

Fields reasons_for(const Classifier& classifier, const Texts& texts, const Explanation& verdict) {
  Fields fields;
  fields.text("label", classifier.classes()[verdict.prediction.label])
      .text("rival", classifier.classes()[verdict.rival]);
  for (std::size_t column = 0; column < texts.size(); ++column) {
    if (texts[column].empty()) continue;
    Fields passage;
    for (const Highlight& piece : highlights(verdict, column, texts[column])) {
      passage.item("pieces", Fields()
                                 .verbatim("text", piece.text)
                                 .flag("is_marked", piece.strength != 0)
                                 .flag("is_against", piece.strength < 0)
                                 .number("shade", std::sqrt(std::abs(piece.strength)))
                                 .text("weight", fmt::format("{:+.2f}", piece.weight)));
    }
    fields.item("passages", passage.text("name", classifier.schema().text[column]));
  }
  return fields;
}

Fields describe(const Classifier& classifier, const Texts& texts, const Explanation& verdict) {
  const Prediction& prediction = verdict.prediction;
  Fields fields;
  fields.html("notices", warnings(notices_for(classifier, verdict)))
      .text("heading",
            prediction.uninformed
                ? "Can't tell"
                : fmt::format("{}, {}", classifier.classes()[prediction.label],
                              modest_percent(prediction.probabilities[prediction.label])));
  std::vector<Index> order(prediction.probabilities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index k) { return -prediction.probabilities[k]; });
  for (const Index k : order) {
    fields.item("classes", Fields()
                               .text("name", classifier.classes()[k])
                               .text("share", fmt::format("{:.3f}", prediction.probabilities[k]))
                               .text("percent", modest_percent(prediction.probabilities[k]))
                               .flag("is_chosen", k == prediction.label && !prediction.uninformed));
  }
  if (!verdict.words.empty()) fields.item("why", reasons_for(classifier, texts, verdict));
  return fields;
}

}  // namespace

Page form_page(const Classifier& classifier, const Texts& texts, const Explanation* verdict,
               const std::string& problem) {
  const std::vector<std::string>& classes = classifier.classes();
  Page page(classes.size() == 2 ? fmt::format("Does it read as {} or {}?", classes[0], classes[1])
                                : "What does it read as?",
            "This model judges a text's style, not whether what it says is true.");
  Fields fields;
  if (verdict != nullptr) fields.item("verdict", describe(classifier, texts, *verdict));
  if (!problem.empty()) fields.html("problem", warnings({problem}));
  const DataSchema& schema = classifier.schema();
  for (std::size_t column = 0; column < schema.text.size(); ++column) {
    fields.item("fields", Fields()
                              .text("key", field_name(column))
                              .text("name", schema.text[column])
                              .number("rows", column == schema.body_column() ? 10 : 2)
                              .flag("is_first", column == 0 && verdict == nullptr)
                              .verbatim("text", texts.empty() ? "" : texts[column]));
  }
  page.add(render("form", fields.flag("has_lstm", classifier.recurrent_model() != nullptr)
                              .text("training", describe_training(classifier))
                              .text("score", describe_score(classifier.scorecard()))));
  return page;
}

}  // namespace gatework::server
