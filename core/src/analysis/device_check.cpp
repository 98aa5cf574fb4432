#include "gatework/core/device_check.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

#include "gatework/core/adam.hpp"
#include "gatework/core/layer_timing.hpp"
#include "gatework/core/layers/activations.hpp"
#include "gatework/core/layers/dense.hpp"
#include "gatework/core/layers/dropout.hpp"
#include "gatework/core/layers/embedding.hpp"
#include "gatework/core/layers/gru.hpp"
#include "gatework/core/layers/layer_norm.hpp"
#include "gatework/core/layers/lstm.hpp"
#include "gatework/core/layers/pooling.hpp"
#include "gatework/core/layers/rnn.hpp"
#include "gatework/core/loss.hpp"
#include "gatework/core/network.hpp"
#include "gatework/kernels/error.hpp"
#include "gatework/kernels/wording.hpp"

namespace gatework {
namespace {

struct Result {
  std::string name;
  std::vector<float> values;
};

using Results = std::vector<Result>;

// One whole step of training. The second LSTM is too large to be fused.
void try_training(Backend& backend, Results& results) {
  Network network(backend, {.vocabulary = 7});
  network.add<Embedding>({.width = 9});
  network.add<Lstm>(
      {.hidden = 100, .bidirectional = true, .all_steps = true, .recurrent_dropout = 0.2F});
  network.add<Dropout>({.rate = 0.2F});
  network.add<Lstm>({.hidden = 130, .all_steps = true});
  network.add<Mean>();
  network.add<Tanh>();
  network.add<Dense>({.units = 3});
  network.add_input({.vocabulary = 7, .bag = true});
  network.add<Embedding>({.width = 3});
  network.vote();
  Random random(1);
  for (Parameter& parameter : network.parameters()) {
    parameter.change().upload(random.uniforms(parameter.size(), 0.2F));
  }

  const std::vector<std::int64_t> offsets = {0, 4, 4, 5, 8, 10, 12};
  const std::vector<std::int32_t> tokens = {1, 0, 1, 6, 3, 2, 1, 4, 6, 0, 3, 3};
  const std::vector<std::int32_t> labels = {0, 1, 2, 2, 0, 2};
  const std::vector<float> weights = {1, 2, 1, 0.5F, 3, 1, 1, 2, -1, 1, 2, 1};
  network.load_all(std::vector<Examples>{
      {offsets, tokens, {}, labels}, {.offsets = offsets, .tokens = tokens, .weights = weights}});
  const ConstMatrix logits = network.forward({.training = true});
  results.push_back({"the output", download(backend, logits)});

  CrossEntropyLoss loss(backend, std::span(weights).first(3), 2);
  network.backward(loss.add(logits, network.batch()));
  for (Parameter& parameter : network.parameters()) {
    results.push_back({"the gradient of " + parameter.name(), parameter.gradient().download()});
  }
  // With so large an epsilon, the step is nearly in proportion to the clipped gradient.
  Adam(network.parameters(), {.learning_rate = 100, .epsilon = 1, .clip_norm = 0.1})
      .step_unchecked();
  for (Parameter& parameter : network.parameters()) {
    results.push_back({parameter.name() + " after a step", parameter.values().download()});
    backend.blend(parameter.values().view(), 0.25F, parameter.gradient().view());
    results.push_back({"an average of " + parameter.name(), parameter.gradient().download()});
  }
}

// Each of these sizes has fused kernels of its own. There are more sequences than the card can have
// blocks, so that some must come from the queue.
void try_fused_sizes(Backend& backend, Results& results) {
  std::vector<int> lengths(find_cuda().blocks + 3, 1);
  for (std::size_t at = 0; at < lengths.size(); at += 8) lengths[at] = 3;
  for (const Cell cell : {Cell::lstm, Cell::gru, Cell::rnn}) {
    for (const int hidden : {20, 50, 70, 97}) {
      for (std::vector<float>& values : LayerTrial(backend, {lengths, hidden, cell}).results()) {
        results.push_back(
            {fmt::format("the {} of hidden size {}", title_of(cell), hidden), std::move(values)});
      }
    }
  }
}

// A state, through fused and stepwise kernels, and the parts of a network for numbers.
void try_state(Backend& backend, Results& results) {
  Network network(backend, {.features = 2});
  network.add<Lstm>({.hidden = 5, .all_steps = true});
  network.add<LayerNorm>();
  network.add<Gru>({.hidden = 130, .all_steps = true});
  network.add<Rnn>({.hidden = 130});
  Random random(1);
  for (Parameter& parameter : network.parameters()) {
    parameter.change().upload(random.uniforms(parameter.size(), 0.2F));
  }
  const std::vector<std::int64_t> offsets = {0, 1, 3};
  network.load_all(Examples{
      .offsets = offsets, .features = random.uniforms(3 * 2), .targets = random.uniforms(2 * 130)});
  const Index width = network.state_width();
  Tensor state = tensor_of(backend, random.uniforms(2 * width), 2, width);
  const ConstMatrix output = network.forward_from(state.view(), {.training = true});
  results.push_back({"a state", state.download()});
  SquaredErrorLoss loss(backend);
  const ConstMatrix dx = network.backward(loss.add(output, network.batch()), state.view());
  results.push_back({"a state's gradient", state.download()});
  results.push_back({"the features' gradient", download(backend, dx)});
}

// The kernels that those leave out. The maximum is here, on inputs that are the same to the bit,
// since after other layers rounding could hand its gradient to another position.
void try_operations(Backend& backend, Results& results) {
  constexpr Index positions = 70;
  constexpr Index width = 36;
  Random random(1);
  const Tensor a = tensor_of(backend, random.uniforms(positions * width), positions, width);
  const Tensor b = tensor_of(backend, random.uniforms(positions * width), positions, width);
  Tensor y(backend, positions, width);
  Tensor pooled(backend, 2, width);
  Buffer room(backend);
  const std::int32_t* offsets = upload(backend, std::array{0, 5, int{positions}}, room);
  const auto note = [&](const char* name, const Tensor& result) {
    results.push_back({name, result.download()});
  };

  const Pooling maximum = {Summary::maximum, offsets, a.view()};
  backend.pool(maximum, pooled.view());
  note("a maximum", pooled);
  backend.pool_back(maximum, pooled.view(), b.view().row_range(0, 2), y.view());
  note("a maximum's gradient", y);

  backend.copy(a.view(), y.view());
  backend.add_scaled(b.view(), 2, y.view());
  backend.gelu(y.view());
  note("GELU", y);
  backend.normalise({a.view(), b.view(), a.view().row(0), b.view().row(0), 1e-5F, y.view()});
  note("normalisation", y);
  backend.attend({.sequences = 2,
                  .offsets = offsets,
                  .longest = positions - 5,
                  .heads = 3,
                  .queries = a.view(),
                  .keys = b.view(),
                  .values = a.view(),
                  .output = y.view()});
  note("attention", y);

  backend.gather_rows(a.view(), offsets, pooled.view());
  backend.scatter_add_rows(pooled.view(), offsets, y.view());
  note("moving rows", y);
}

void check_against_cpu(Backend& backend, const BackendSettings& settings) {
  const std::unique_ptr<Backend> cpu = make_backend({.threads = 1});
  for (const auto part : {try_training, try_fused_sizes, try_state, try_operations}) {
    Results found;
    Results expected;
    part(backend, found);
    part(*cpu, expected);
    for (std::size_t at = 0; at < expected.size(); ++at) {
      require_agreement(found[at].values, expected[at].values, settings, expected[at].name);
    }
  }
}

// A card that others have all but filled would pass the trial, and then fail in the job.
void require_room(Backend& backend) {
  try {
    Buffer(backend).reserve(std::size_t{1} << 30);
  } catch (const Error&) {
    throw Error("it has less than 1 GiB of memory free");
  }
}

// A CPU does this much in a few seconds, of which starting CUDA and cuBLAS would take a good part.
// It does not depend on the threads, so that their number still cannot change a result.
constexpr double least_operations_for_gpu = 5e11;

// None if the CPU is the better choice, or the only one.
std::unique_ptr<Backend> open_card_if_wise(BackendSettings settings, const DeviceChoice& choice) {
  if (!is_cuda_installed()) return nullptr;
  if (choice.operations && choice.operations() < least_operations_for_gpu) return nullptr;
  settings.device = Device::cuda;
  try {
    const CudaStatus cuda = find_cuda();
    if (cuda.is_faulty) throw Error(cuda.description);
    if (!cuda.usable) return nullptr;
    std::unique_ptr<Backend> backend = make_backend(settings);
    require_room(*backend);
    check_against_cpu(*backend, settings);
    return backend;
  } catch (const Error& error) {
    const std::string warning =
        fmt::format("using the CPU, since the GPU cannot be used: {}", error.what());
    choice.on_warning ? choice.on_warning(warning)
                      : fmt::print(stderr, "gatework: warning: {}\n", warning);
    return nullptr;
  }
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
      "fault in gatework or in the hardware: please report it, and meanwhile use {}",
      name_of(settings.device), name_of(settings.schedule), what, std::sqrt(error / size),
      setting::cpu_device.name()));
}

std::unique_ptr<Backend> open_backend(std::optional<Device> device, BackendSettings settings,
                                      const DeviceChoice& choice) {
  settings.device = device.value_or(Device::cpu);
  std::unique_ptr<Backend> backend = make_backend(settings);
  if (device == Device::cuda) check_against_cpu(*backend, settings);
  std::unique_ptr<Backend> card = device ? nullptr : open_card_if_wise(settings, choice);
  return std::move(card ? card : backend);
}

}  // namespace gatework
