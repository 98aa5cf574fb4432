#include "gatework/nlp/language_model.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/random.hpp"
#include "gatework/core/stream.hpp"

namespace gatework {
namespace {

// A text cut into passages of about equal length. Each token's label is the next one.
class TextPassages {
 public:
  // Their number is a multiple of `batch_size`, so that no batch is left with only a few.
  TextPassages(const CharacterText& text, Index longest, Index batch_size = 1) : text_(text) {
    const Index count =
        std::min(divide_up(text.size(), longest * batch_size) * batch_size, text.size());
    for (Index at = 0; at < count; ++at)
      offsets_.push_back(Range{0, text.size()}.part(at, count).end);
  }

  [[nodiscard]] Examples view() const {
    const std::span<const std::int32_t> tokens = text_.tokens;
    return {.offsets = offsets_,
            .tokens = tokens.first(text_.size()),
            .labels = tokens.last(text_.size()),
            .per_step = true};
  }

 private:
  const CharacterText& text_;
  std::vector<std::int64_t> offsets_ = {0};
};

// A place among the logits. `sums` is room for as many.
Index draw(std::span<const float> logits, double temperature, Random& random,
           std::span<float> sums) {
  const auto likeliest = std::ranges::max_element(logits);
  if (temperature == 0) return likeliest - logits.begin();
  float sum = 0;
  for (std::size_t at = 0; at < logits.size(); ++at) {
    sum += std::exp(static_cast<float>((logits[at] - *likeliest) / temperature));
    sums[at] = sum;
  }
  const auto drawn = std::ranges::upper_bound(sums, random.uniform(0, sum));
  return drawn == sums.end() ? likeliest - logits.begin() : drawn - sums.begin();
}

}  // namespace

LanguageModel::LanguageModel(const LanguageData& data, Backend& backend)
    : NetworkModel(data.recipe), alphabet_(data.alphabet) {
  build(backend);
  network_->parameters().initialise(recipe_.training.seed);
}

// Each character stands alone, since NFC would join an accent to the letter before it.
LanguageModel::LanguageModel(const SafetensorsFile& file, Backend& backend) : NetworkModel(file) {
  const CodePoints codes = decode(file.text("characters"));
  if (codes.empty() || std::ranges::min(codes) < 0) file.fail("its characters cannot be read");
  alphabet_ = Alphabet(codes);
  build(backend);
  network_->read(file);
}

void LanguageModel::build(Backend& backend) {
  network_ = recipe_.build({.vocabulary = alphabet_.size()}, alphabet_.size(), backend);
  const auto reads_ahead = [](const LayerSummary& any) {
    return any.layer != nullptr && any.layer->reads_ahead();
  };
  if (network_->output().rows == Rows::positions &&
      std::ranges::none_of(network_->summary(), reads_ahead))
    return;
  throw Error(
      "a language model needs recurrent layers with all_steps set, none of them bidirectional, and "
      "no mean or maximum");
}

void LanguageModel::write(SafetensorsWriter& writer) const {
  writer.add_text("characters", as_utf8(alphabet_.codes()));
}

std::vector<EpochReport> LanguageModel::learn(const LanguageData& data,
                                              const TrainingOptions& options) {
  const Index passage = recipe_.rules.passage;
  return gatework::train(*network_,
                         TextPassages(data.train, passage, recipe_.training.batch_size).view(),
                         TextPassages(data.valid, passage).view(), recipe_.training,
                         options.observer, options.checkpointing, options.ranks);
}

Score LanguageModel::evaluate(const CharacterText& text) {
  return gatework::evaluate(*network_, TextPassages(text, recipe_.rules.passage).view());
}

void LanguageModel::generate(const CharacterText& prompt, const Sampling& sampling,
                             const std::function<void(std::string_view)>& use) const {
  if (!std::isfinite(sampling.temperature) || sampling.temperature < 0)
    throw Error("the temperature must be 0 or more");
  Stream stream(*network_);
  std::span<const float> logits;
  for (const std::int32_t token :
       prompt.tokens.empty() ? alphabet_.encode({}).tokens : prompt.tokens)
    logits = stream.step(token);
  Random random(sampling.seed);
  std::vector<float> sums(alphabet_.codes().size());
  for (Index written = 0; written < sampling.length; ++written) {
    const Index place =
        draw(logits.subspan(1), sampling.temperature, random, sums);  // never the unknown one
    use(as_utf8(alphabet_.codes().subspan(place, 1)));
    logits = stream.step(static_cast<std::int32_t>(place) + 1);
  }
}

Inspection LanguageModel::inspect(std::span<const std::int32_t> text) {
  check_inspected_length(std::ssize(text));
  const CharacterText encoded = alphabet_.encode(text);
  const std::array<std::int64_t, 2> offsets = {0, encoded.size()};
  const Examples passage = {.offsets = offsets, .tokens = std::span(encoded.tokens).subspan(1)};
  // The gradient of log p at the logits is 1 at the next character, less each one's probability.
  const Index width = alphabet_.size();
  std::vector<float> score =
      Calibration().probabilities({.columns = width, .logits = predict(*network_, passage)});
  for (float& value : score) value = -value;
  for (Index at = 0; at + 1 < encoded.size(); ++at) score[at * width + passage.tokens[at + 1]] += 1;
  std::fill(score.end() - width, score.end(), 0.0F);

  network_->load_all(passage);
  Inspection found = {.layers = record_lstms(*network_, score), .is_of_characters = true};
  for (std::size_t at = 0; at < text.size(); ++at)
    found.tokens.push_back(as_utf8(text.subspan(at, 1)));
  return found;
}

}  // namespace gatework
