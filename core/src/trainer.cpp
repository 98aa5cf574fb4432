#include "gatework/core/trainer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "checkpoint.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/kernels/error.hpp"
#include "weight_copy.hpp"

namespace gatework {
namespace {

void require_finite(bool finite, std::string_view what, Index epoch) {
  if (finite) return;
  throw Error(
      fmt::format("training diverged in epoch {}: {} is NaN or infinite; lower the learning rate",
                  epoch, what));
}

// The steps of training, and all that they change.
class Trainer {
 public:
  Trainer(Network& network, Dataset examples, const TrainingSettings& settings)
      : network_(network),
        examples_(examples),
        settings_(settings),
        steps_per_epoch_(divide_up(examples.size(), settings.batch_size)),
        loss_(network.backend(), settings.class_weights, std::ssize(network.vote_weights())),
        adam_(network.parameters(), settings.adam),
        average_(network.parameters(), settings.averaging > 0),
        order_(examples.size()) {}

  EpochReport run_epoch(int epoch, const TrainingObserver& observer) {
    std::iota(order_.begin(), order_.end(), 0);
    Random(settings_.seed, Random::Use::batches, epoch).shuffle(order_);
    loss_.reset();
    steps_ = (epoch - 1) * steps_per_epoch_;
    adam_.set_steps_taken(steps_);
    adam_.set_learning_rate(settings_.adam.learning_rate *
                            std::pow(settings_.learning_rate_decay, epoch - 1));
    EpochReport report = {.epoch = epoch, .vote_weights = network_.vote_weights()};
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [start] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    for (std::span<const std::int32_t> left = order_; !left.empty();) {
      const auto chosen = left.first(std::min<std::size_t>(settings_.batch_size, left.size()));
      left = left.subspan(chosen.size());
      report.positions += step(chosen);
      update_average();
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

  WeightCopy& average() { return average_; }

  std::vector<Tensor*> state() {
    std::vector<Tensor*> tensors = adam_.moments();
    average_.list_tensors(tensors);
    for (Parameter& parameter : network_.parameters()) {
      if (parameter.settings().trainable) tensors.push_back(&parameter.change());
    }
    return tensors;
  }

 private:
  // Returns the number of positions.
  Index step(std::span<const std::int32_t> chosen) {
    const Pass pass = {true, settings_.seed, static_cast<std::uint32_t>(steps_++)};
    Index positions = 0;
    for (auto left = chosen; !left.empty();) {
      const auto part = network_.first_that_fit(examples_, left, settings_.max_batch_tokens);
      left = left.subspan(part.size());
      network_.load(examples_, part);
      const ConstMatrix logits = network_.forward(pass);
      network_.backward(loss_.add(logits, network_.batch(), std::ssize(chosen)));
      positions += network_.positions();
    }
    adam_.step();
    return positions;
  }

  // Taking a sample costs a pass over every weight, so there are at most 32 in an epoch.
  void update_average() {
    const Index each_epoch = std::min<Index>(steps_per_epoch_, 32);
    const Index earlier = (steps_ - 1) * each_epoch / steps_per_epoch_;
    if (steps_ * each_epoch / steps_per_epoch_ == earlier) return;
    average_.approach(1 / (1 + settings_.averaging * earlier));
  }

  Network& network_;
  Dataset examples_;
  const TrainingSettings& settings_;
  Index steps_per_epoch_;
  CrossEntropyLoss loss_;
  Adam adam_;
  WeightCopy average_;
  std::vector<std::int32_t> order_;
  Index steps_ = 0;
};

void validate(Network& network, Dataset examples, const TrainingSettings& settings,
              EpochReport& report) {
  const Votes votes = collect_votes(network, examples);
  const Truth truth = {examples.labels(), settings.class_weights};
  if (settings.calibrate) report.vote_weights = votes.fit_weights(truth, report.vote_weights);
  report.validation = votes.score(report.vote_weights, truth);
  require_finite(std::isfinite(report.validation->loss), "the validation loss", report.epoch);
}

// No loss has seen the weights of the last step.
void check_last_step(Network& network, Dataset examples, Index epoch) {
  const auto is_finite = [](float value) { return std::isfinite(value); };
  for (const Parameter& parameter : network.parameters()) {
    require_finite(std::ranges::all_of(parameter.values().download(), is_finite),
                   "one of " + parameter.name(), epoch);
  }
  std::vector<Examples> first(examples.inputs().begin(), examples.inputs().end());
  for (Examples& input : first) {
    input.offsets = input.offsets.first(std::min<Index>(examples.size(), 4) + 1);
    input.labels = {};
  }
  require_finite(std::ranges::all_of(collect_votes(network, first).logits, is_finite), "a logit",
                 epoch);
}

void check(const TrainingSettings& settings) {
  if (settings.epochs < 1 || settings.batch_size < 1) {
    throw Error("training needs at least one epoch, and a batch size of at least 1");
  }
  const bool valid = settings.learning_rate_decay > 0 && settings.averaging >= 0 &&
                     settings.patience >= 0 && settings.adam.weight_decay >= 0;
  if (!valid) {
    throw Error(
        "learning_rate_decay must be above 0; and averaging, patience and weight_decay at "
        "least 0");
  }
}

}  // namespace

const EpochReport& kept_epoch(std::span<const EpochReport> history,
                              const TrainingSettings& settings) {
  if (settings.patience == 0 || !history.back().validation) return history.back();
  const Index steps_per_epoch = divide_up(history.back().training.examples, settings.batch_size);
  const Index earliest = divide_up(settings.min_steps, std::max<Index>(steps_per_epoch, 1));
  history = history.subspan(std::clamp<Index>(earliest, 1, std::ssize(history)) - 1);
  return *std::ranges::min_element(
      history, {}, [](const EpochReport& at) { return at.validation.value_or(Score{}).loss; });
}

std::vector<EpochReport> train(Network& network, Dataset training, Dataset validation,
                               const TrainingSettings& settings, const TrainingObserver& observer,
                               const Checkpointing& checkpointing) {
  class_count(network);
  if (training.size() == 0) throw Error("there are no examples to train on");
  check(settings);
  Checkpoint checkpoint(checkpointing, {network, training, validation, settings}, observer);
  Trainer trainer(network, training, settings);
  WeightCopy best(network.parameters(), settings.patience > 0 && validation.size() > 0);
  const auto state = [&] {
    std::vector<Tensor*> tensors = trainer.state();
    best.list_tensors(tensors);
    return tensors;
  };

  std::vector<EpochReport> history;
  if (checkpointing.resume) history = checkpoint.restore(state());
  for (bool more = true; more;) {
    const int epoch = static_cast<int>(history.size()) + 1;
    EpochReport& report = history.emplace_back(trainer.run_epoch(epoch, observer));
    trainer.average().swap_with_parameters();
    if (validation.size() > 0) validate(network, validation, settings, report);
    const int epochs_since_best = epoch - kept_epoch(history, settings).epoch;
    if (epochs_since_best == 0) best.take();
    more = epoch < settings.epochs && epochs_since_best < std::max(settings.patience, 1);
    if (more) {
      trainer.average().swap_with_parameters();
      checkpoint.save(history, state());
    }
    if (observer.on_epoch) observer.on_epoch(report);
  }
  best.swap_with_parameters();
  check_last_step(network, training, std::ssize(history));
  checkpoint.spare_other_run();
  network.set_vote_weights(kept_epoch(history, settings).vote_weights);
  return history;
}

}  // namespace gatework
