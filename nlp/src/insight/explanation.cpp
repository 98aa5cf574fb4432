#include "gatework/nlp/explanation.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace gatework {
namespace {

double unknown_share_of(const Reading& reading) {
  double unknown = 0;
  double all = 0;
  for (const TokenTrace& trace : reading.traces) {
    unknown += std::ranges::count(trace.is_known, false);
    all += trace.is_known.size();
  }
  return all == 0 ? 0 : unknown / all;
}

}  // namespace

std::int32_t rival_of(const Prediction& prediction) {
  std::vector<float> others = prediction.probabilities;
  others[prediction.label] = -1;
  return std::ranges::max_element(others) - others.begin();
}

Explanation explain(Classifier& classifier, std::span<const std::string_view> texts) {
  const Texts given = classifier.by_column(texts);
  const CleanTexts clean(given);
  Explanation result = {.prediction = classifier.predict(given), .unknown_share = 1};
  result.rival = rival_of(result.prediction);
  std::map<std::tuple<std::size_t, Index, Index>, float> weights;
  for (std::size_t at = 0; at < classifier.models().size(); ++at) {
    Predictor& predictor = classifier.predictors()[at];
    const Reading reading = predictor.read_closely(clean.example(), given);
    result.unknown_share = std::min(result.unknown_share, unknown_share_of(reading));
    if (result.prediction.uninformed) continue;
    const float scale = classifier.blend_weights()[at];
    const Attribution found = predictor.attribute(reading, result.prediction.label, result.rival);
    result.baseline += scale * found.baseline;
    for (const auto& [spans, shares] : std::views::zip(reading.spans, found.shares)) {
      for (const auto& [span, share] : std::views::zip(spans, shares)) {
        if (share != 0) weights[{span.column, span.bytes.begin, span.bytes.end}] += scale * share;
      }
    }
  }
  for (const auto& [place, weight] : weights) {
    const Span span = {get<0>(place), {get<1>(place), get<2>(place)}};
    // The models of a blend may divide a word differently.
    Influence* last = result.words.empty() ? nullptr : &result.words.back();
    if (last != nullptr && last->span.column == span.column &&
        last->span.bytes.end > span.bytes.begin) {
      last->span.bytes.end = std::max(last->span.bytes.end, span.bytes.end);
      last->weight += weight;
    } else {
      result.words.push_back({span, weight});
    }
  }
  return result;
}

std::vector<Influence> Explanation::strongest(std::size_t count, bool for_verdict) const {
  std::vector<Influence> found;
  std::ranges::copy_if(words, std::back_inserter(found),
                       [=](const Influence& word) { return (word.weight > 0) == for_verdict; });
  std::ranges::stable_sort(found, {}, [](const Influence& word) { return -std::abs(word.weight); });
  found.resize(std::min(found.size(), count));
  return found;
}

}  // namespace gatework
