#include "gatework/nlp/inspection.hpp"

#include <fmt/core.h>

#include "gatework/io/printable.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"
#include "gatework/nlp/explanation.hpp"

namespace gatework {
namespace {

// Each point is a prediction of its own, so a backward direction has not seen the rest either.
std::vector<std::pair<Index, float>> course_of(Classifier& classifier, const Texts& texts,
                                               std::span<const Span> spans, std::int32_t label) {
  const Index tokens = std::ssize(spans);
  const Index points = std::min<Index>(tokens, 100);
  std::vector<Texts> beginnings;
  std::vector<std::pair<Index, float>> course;
  for (Index point = 0; point < points; ++point) {
    const Index count = Range{0, tokens}.part(point, points).end;
    const Span last = spans[count - 1];
    Texts& beginning = beginnings.emplace_back(texts.begin(), texts.begin() + last.column + 1);
    beginning.back() = beginning.back().substr(0, last.bytes.end);
    beginning.resize(texts.size());
    course.emplace_back(count, 0);
  }
  const std::vector<Prediction> predictions = classifier.predict_all(beginnings);
  for (Index at = 0; at < points; ++at) course[at].second = predictions[at].probabilities[label];
  return course;
}

}  // namespace

void check_inspected_length(Index tokens) {
  if (tokens == 0) throw Error("there is no text to inspect");
  if (tokens <= most_inspected_tokens) return;
  throw Error(fmt::format("there are {} tokens, past the limit of {} for inspecting", tokens,
                          most_inspected_tokens));
}

std::size_t model_with_lstm(const Classifier& classifier) {
  const Model* found = classifier.recurrent_model();
  if (found != nullptr) return found - classifier.models().data();
  throw Error(
      fmt::format("this model, from the recipe {}, has no LSTM, GRU or RNN to inspect{}",
                  excerpt(classifier.name()),
                  classifier.can_explain() ? advice("; try `{}`", {setting::explain.name()}) : ""));
}

Inspection inspect(Classifier& classifier, std::span<const std::string_view> texts) {
  const std::size_t model = model_with_lstm(classifier);
  Predictor& predictor = classifier.predictors()[model];
  const Texts given = classifier.by_column(texts);
  const Reading reading = predictor.read_closely(CleanTexts(given).example(), given);
  Inspection result = {.classes = classifier.classes()};
  std::vector<Span> spans;
  for (std::size_t input = 0; input < reading.traces.size(); ++input) {
    for (const std::int32_t token : reading.traces[input].read) {
      const Span span = spans.emplace_back(reading.spans[input][token]);
      result.tokens.emplace_back(given[span.column].substr(span.bytes.begin, span.bytes.size()));
    }
    result.first_tokens.push_back(std::ssize(spans));
  }
  if (spans.empty())
    throw Error("the text has no word that the model reads, so its network takes no step");
  check_inspected_length(std::ssize(spans));
  result.prediction = classifier.predict(given);
  result.course = course_of(classifier, given, spans, result.prediction.label);
  std::vector<float> score =
      predictor.contrast(result.prediction.label, rival_of(result.prediction));
  for (float& weight : score) weight *= classifier.blend_weights()[model];
  Network& network = *predictor.scorer()->network();
  network.load_all(reading.rows.view());
  result.layers = record_lstms(network, score);
  return result;
}

Inspection inspect(Network& network, std::vector<std::string> names) {
  if (names.empty() || std::ssize(names) != network.positions()) {
    throw Error("inspecting takes at least one step, and a name for each");
  }
  check_inspected_length(std::ssize(names));
  const Shape output = network.output();
  std::vector<float> score((network.batch().count(output.rows) - 1) * output.width);
  score.resize(score.size() + output.width, 1);
  return {.tokens = std::move(names), .layers = record_lstms(network, score)};
}

std::pair<double, double> saturation(std::span<const UnitStatistics> units, int gate) {
  std::pair<double, double> shares;
  for (const UnitStatistics& unit : units) {
    shares.first += unit.share_low(gate) / units.size();
    shares.second += unit.share_high(gate) / units.size();
  }
  return shares;
}

}  // namespace gatework
