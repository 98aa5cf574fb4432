#include "gatework/core/trainer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "gatework/core/inference.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {
namespace {

void require_finite(bool finite, std::string_view what, int epoch) {
  if (finite) return;
  throw Error(
      fmt::format("training diverged in epoch {}: {} is NaN or infinite; lower the learning rate",
                  epoch, what));
}

class Trainer {
 public:
  Trainer(Network& network, const Examples& examples, const TrainingSettings& settings)
      : network_(network),
        examples_(examples),
        settings_(settings),
        loss_(network.backend()),
        adam_(network.parameters(), settings.adam),
        order_(examples.size()) {}

  EpochReport run_epoch(int epoch, const TrainingObserver& observer) {
    std::iota(order_.begin(), order_.end(), 0);
    Random(settings_.seed, Random::Use::batches, epoch).shuffle(order_);
    loss_.reset();
    EpochReport report = {.epoch = epoch};
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [start] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    for (std::span<const std::int32_t> left = order_; !left.empty();) {
      const auto chosen = left.first(std::min<std::size_t>(settings_.batch_size, left.size()));
      left = left.subspan(chosen.size());
      step(chosen);
      report.positions += network_.batch().count(Rows::positions);
      // Reading the score waits for the device. Between readings the host runs ahead of it.
      if (left.empty() || elapsed() > report.seconds + 0.1) {
        report.training = loss_.score();
        report.seconds = elapsed();
        require_finite(std::isfinite(report.training.loss), "the loss", epoch);
        if (observer.on_progress) observer.on_progress(report);
      }
    }
    return report;
  }

 private:
  void step(std::span<const std::int32_t> chosen) {
    network_.load(examples_, chosen);
    const ConstMatrix logits =
        network_.forward({.training = true, .seed = settings_.seed, .step = steps_++});
    network_.backward(loss_.add(logits, network_.batch()));
    adam_.step();
  }

  Network& network_;
  const Examples& examples_;
  const TrainingSettings& settings_;
  CrossEntropyLoss loss_;
  Adam adam_;
  std::vector<std::int32_t> order_;
  std::uint32_t steps_ = 0;
};

// No loss has seen the weights of the last step.
void check_last_step(Network& network, const Examples& examples, int epoch) {
  for (const Parameter& parameter : network.parameters()) {
    const auto is_finite = [](float value) { return std::isfinite(value); };
    require_finite(std::ranges::all_of(parameter.values().download(), is_finite),
                   "one of " + parameter.name(), epoch);
  }
  const Index few = std::min<Index>(examples.size(), 4);
  const Examples first = {examples.offsets.first(few + 1), examples.tokens, examples.features,
                          examples.labels.first(few)};
  require_finite(std::isfinite(evaluate(network, first).loss), "the loss", epoch);
}

}  // namespace

std::vector<EpochReport> train(Network& network, const Examples& training,
                               const Examples& validation, const TrainingSettings& settings,
                               const TrainingObserver& observer) {
  class_count(network);
  if (training.size() == 0) throw Error("there are no examples to train on");
  if (settings.epochs < 1 || settings.batch_size < 1) {
    throw Error("training needs at least one epoch, and a batch size of at least 1");
  }
  std::vector<EpochReport> history;
  Trainer trainer(network, training, settings);
  for (int epoch = 1; epoch <= settings.epochs; ++epoch) {
    EpochReport& report = history.emplace_back(trainer.run_epoch(epoch, observer));
    if (validation.size() > 0) {
      report.validation = evaluate(network, validation);
      require_finite(std::isfinite(report.validation->loss), "the validation loss", epoch);
    }
    if (observer.on_epoch) observer.on_epoch(report);
  }
  check_last_step(network, training, settings.epochs);
  return history;
}

}  // namespace gatework
