#include "gatework/core/device_check.hpp"

#include <cmath>

#include <fmt/core.h>

#include "gatework/core/adam.hpp"
#include "gatework/core/layers/activations.hpp"
#include "gatework/core/layers/dense.hpp"
#include "gatework/core/layers/dropout.hpp"
#include "gatework/core/layers/embedding.hpp"
#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/layers/pooling.hpp"
#include "gatework/core/loss.hpp"
#include "gatework/core/network.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

struct Result {
  std::string name;
  std::vector<float> values;
};

// One training step that uses every kernel. The LSTMs' sizes each take a different one.
std::vector<Result> trial_step(Backend& backend) {
  Network network(backend, {.vocabulary = 7});
  network.add<Embedding>({.width = 9});
  network.add<Lstm>(
      {.hidden = 100, .bidirectional = true, .all_steps = true, .recurrent_dropout = 0.2F});
  network.add<Dropout>({.rate = 0.2F});
  for (const int hidden : {50, 130, 20}) network.add<Lstm>({.hidden = hidden, .all_steps = true});
  network.add<Mean>();
  network.add<Tanh>();
  network.add<Dense>({.units = 3});
  network.add_input({.vocabulary = 7, .bag = true});
  network.add<Embedding>({.width = 3});
  network.vote();
  Random random(1);
  for (Parameter& parameter : network.parameters()) {
    std::vector<float> values(parameter.size());
    for (float& value : values) value = random.uniform(-0.2F, 0.2F);
    parameter.change().upload(values);
  }

  const std::vector<std::int64_t> offsets = {0, 4, 4, 5, 8, 10, 12};
  const std::vector<std::int32_t> tokens = {1, 0, 1, 6, 3, 2, 1, 4, 6, 0, 3, 3};
  const std::vector<std::int32_t> labels = {0, 1, 2, 2, 0, 2};
  const std::vector<std::int32_t> all = {0, 1, 2, 3, 4, 5};
  const std::vector<float> weights = {1, 2, 1, 0.5F, 3, 1, 1, 2, -1, 1, 2, 1};
  network.load(std::vector<Examples>{{offsets, tokens, {}, labels}, {offsets, tokens, weights}},
               all);
  const ConstMatrix logits = network.forward({.training = true});
  std::vector<Result> results = {{"the output", download(backend, logits)}};

  CrossEntropyLoss loss(backend, std::span(weights).first(3), 2);
  network.backward(loss.add(logits, network.batch()));
  for (Parameter& parameter : network.parameters()) {
    results.push_back({"the gradient of " + parameter.name(), parameter.gradient().download()});
  }
  // With so large an epsilon, the step is nearly in proportion to the clipped gradient.
  Adam(network.parameters(), {.learning_rate = 100, .epsilon = 1, .clip_norm = 0.1}).step();
  for (Parameter& parameter : network.parameters()) {
    results.push_back({parameter.name() + " after a step", parameter.values().download()});
    backend.blend(parameter.values().view(), 0.25F, parameter.gradient().view());
    results.push_back({"an average of " + parameter.name(), parameter.gradient().download()});
  }
  return results;
}

}  // namespace

void require_agreement(std::span<const float> found, std::span<const float> expected,
                       const BackendSettings& settings, std::string_view what) {
  double error = 0;
  double size = 0;
  for (std::size_t at = 0; at < expected.size(); ++at) {
    error += std::pow(double{found[at]} - expected[at], 2);
    size += std::pow(double{expected[at]}, 2);
  }
  const bool is_rounded = settings.precision.value_or(Precision::fp32) != Precision::fp32 ||
                          (settings.tf32 && settings.device == Device::cuda);
  const double tolerance = is_rounded ? 2e-2 : 1e-4;
  if (std::sqrt(error) <= tolerance * std::sqrt(size)) return;
  throw Error(fmt::format(
      "{} {} kernels disagree with the CPU's fused ones on {}, by a relative {:.2g}. This is a "
      "fault in gatework or in the hardware: please report it, and meanwhile use --device cpu",
      name_of(settings.device), name_of(settings.schedule), what, std::sqrt(error / size)));
}

std::unique_ptr<Backend> open_backend(std::optional<Device> device, BackendSettings settings) {
  settings.device = device ? *device : (find_cuda().usable ? Device::cuda : Device::cpu);
  std::unique_ptr<Backend> backend = make_backend(settings);
  if (settings.device == Device::cpu) return backend;
  const std::vector<Result> expected = trial_step(*make_backend({.threads = 1}));
  const std::vector<Result> found = trial_step(*backend);
  for (std::size_t at = 0; at < expected.size(); ++at) {
    require_agreement(found[at].values, expected[at].values, settings, expected[at].name);
  }
  return backend;
}

}  // namespace gatework
