#include "gatework/nlp/profiling.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "gatework/io/printable.hpp"
#include "gatework/nlp/scorer.hpp"

namespace gatework {
namespace {

EncodedRows sample_of(const EncodedRows& all, Index tokens, Index least_rows) {
  const Index total = std::max<Index>(all.inputs[0].rows.offsets.back(), 1);
  const Index count = std::min(std::max(all.size() * tokens / total, least_rows), all.size());
  EncodedRows sample = {std::vector<EncodedRows::Input>(all.inputs.size())};
  for (Index number = 0; number < count; ++number) {
    const Index row = number * all.size() / count;
    sample.labels.push_back(all.labels[row]);
    for (std::size_t at = 0; at < all.inputs.size(); ++at) {
      const EncodedRows::Input& from = all.inputs[at];
      EncodedRows::Input& to = sample.inputs[at];
      const Range own = {from.rows.offsets[row], from.rows.offsets[row + 1]};
      const auto copy = [&](const auto& values, auto& result) {
        const Index each = std::ssize(values) / std::max<Index>(from.rows.offsets.back(), 1);
        append(result, std::span(values).subspan(own.begin * each, own.size() * each));
      };
      copy(from.rows.tokens, to.rows.tokens);
      copy(from.features, to.features);
      copy(from.weights, to.weights);
      to.rows.offsets.push_back(to.rows.offsets.back() + own.size());
      to.lexicon = from.lexicon;
    }
  }
  return sample;
}

}  // namespace

void require_layers(const Recipe& recipe) {
  if (recipe.find<Layers>() != nullptr) return;
  throw Error(fmt::format("the recipe {} has no layers to profile", excerpt(recipe.name)));
}

TrainingProfile profile_training(const TrainingData& data, Backend& backend, Index tokens) {
  require_layers(data.model.recipe);
  const std::unique_ptr<Scorer> scorer = Scorer::create(data.model, backend);
  scorer->initialise(data);
  Network& network = *scorer->network();
  TrainingSettings settings = data.model.recipe.training;
  settings.epochs = 1;
  const EncodedRows rows = sample_of(data.train, tokens, settings.batch_size);
  TrainingProfile result = {
      .schedule = backend.schedule(1) == Schedule::fused ? network.schedule() : Schedule::stepwise,
      .precision = for_gradients(network.precision()),
      .rows = rows.size()};
  const PrecisionScope scope(backend, result.precision);  // for its peak
  const auto run_epoch = [&] {
    result.peak = std::max(result.peak, backend.measure_peak());
    Profiler profiler(backend);
    result.tokens = train(network, rows.view(), {}, settings).front().positions;
    return profiler.finish();
  };
  const Profile first = run_epoch();
  result.profile = run_epoch();

  std::vector<Phase>& phases = result.profile.phases;
  for (Phase& phase : phases) {
    const auto earlier = std::ranges::find(first.phases, phase.title(), &Phase::title);
    if (earlier != first.phases.end()) phase.bytes = earlier->bytes;
  }
  for (const LayerSummary& layer : network.summary()) {
    if (layer.parameter_count() == 0) continue;
    phases.push_back(
        {.layer = layer.name, .name = "parameters", .bytes = 4 * layer.parameter_count()});
  }
  return result;
}

}  // namespace gatework
