#include "gatework/core/trainer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ranges>

#include "gatework/kernels/error.hpp"
#include "gatework/kernels/profiler.hpp"
#include "training/checkpoint.hpp"
#include "training/checks.hpp"
#include "training/data_parallel.hpp"
#include "training/update_meter.hpp"
#include "training/weight_copy.hpp"
#include "training/windows.hpp"

namespace gatework {
namespace {

// The steps of training, and all that they change.
class Trainer {
 public:
  Trainer(Network& network, Loss& loss, Dataset examples, const TrainingSettings& settings,
          DataParallel& replicas)
      : network_(network),
        replicas_(replicas),
        examples_(examples),
        settings_(settings),
        windows_(network, examples, settings.truncation),
        loss_(loss),
        adam_(network.parameters(), settings.adam),
        average_(network.parameters(), settings.averaging > 0),
        meter_(network),
        carried_(network.backend()) {}

  EpochReport run_epoch(int epoch, const TrainingObserver& observer) {
    const std::vector<std::int32_t> order = draw_batches(network_, examples_, settings_, epoch);
    loss_.reset();
    // A run that is resumed has not counted the earlier epochs' steps.
    while (epoch_ < epoch - 1)
      steps_ += steps_in(draw_batches(network_, examples_, settings_, ++epoch_));
    epoch_ = epoch;
    epoch_steps_ = {steps_, steps_ + steps_in(order)};
    adam_.set_steps_taken(steps_);
    adam_.set_learning_rate(settings_.adam.learning_rate *
                            std::pow(settings_.learning_rate_decay, epoch - 1));
    EpochReport report = {.epoch = epoch, .vote_weights = network_.calibration().weights()};
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [start] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    for (const std::span<const std::int32_t> batch : batches_of(order)) {
      begin(batch);
      for (Index turn = 0, turns = windows_.turns(batch); turn < turns; ++turn) {
        report.positions += step(batch, turn);
        update_average();
        // Reading the score waits for the device. Between readings the host runs ahead of it.
        const bool is_last = steps_ == epoch_steps_.end;
        if (!is_last && elapsed() <= report.seconds + 0.1) continue;
        report.training = is_last ? replicas_.combine(loss_.score()) : loss_.score();
        if (is_last) report.positions = replicas_.sum(report.positions);
        report.done = 1.0 * (steps_ - epoch_steps_.begin) / epoch_steps_.size();
        report.seconds = elapsed();
        require_finite(std::isfinite(report.training.loss), "the loss", epoch);
        if (observer.on_progress) observer.on_progress(report);
      }
    }
    report.layers = meter_.take();
    report.is_mature = steps_ >= settings_.min_steps;
    return report;
  }

  [[nodiscard]] Dataset windows() const { return windows_.all(); }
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
  [[nodiscard]] std::ranges::chunk_view<std::span<const std::int32_t>> batches_of(
      std::span<const std::int32_t> order) const {
    return std::views::chunk(order, settings_.batch_size);
  }

  [[nodiscard]] Index steps_in(std::span<const std::int32_t> order) const {
    Index steps = 0;
    for (const std::span<const std::int32_t> batch : batches_of(order))
      steps += windows_.turns(batch);
    return steps;
  }

  void begin(std::span<const std::int32_t> batch) {
    own_share_.assign_range(replicas_.share_of(examples_, batch));
    windows_.put_longest_first(own_share_);
    if (!windows_.carry_state()) return;
    network_.backend().zero(carried_.resize(std::ssize(own_share_), network_.state_width()));
  }

  // One update. Returns the number of positions.
  Index step(std::span<const std::int32_t> batch, Index turn) {
    const Pass pass = {.training = true,
                       .seed = settings_.seed,
                       .step = static_cast<std::uint32_t>(steps_++),
                       .spares_features = true};
    const Dataset windows = windows_.all();
    Index answers = 0;
    windows_.list(batch, turn, chosen_);
    for (const std::int32_t one : chosen_) answers += windows.inputs()[0].answers(one).size();
    Index positions = 0;
    windows_.list(own_share_, turn, chosen_);
    for (Index done = 0; done < std::ssize(chosen_);) {
      const auto part = network_.first_that_fit(windows, std::span(chosen_).subspan(done),
                                                settings_.max_batch_tokens);
      network_.load(windows, part);
      const ConstMatrix output =
          windows_.carry_state()
              ? network_.forward_from(carried_.view().row_range(done, std::ssize(part)), pass)
              : network_.forward(pass);
      network_.backward(loss_.add(output, network_.batch(), answers));
      positions += network_.positions();
      done += std::ssize(part);
    }
    replicas_.sum_gradients();
    if (is_sampled(std::min<Index>(divide_up(epoch_steps_.size(), 16), 8))) {
      meter_.measure_step(adam_);
    } else {
      adam_.step_unchecked();
    }
    return positions;
  }

  // Whether the last step is among this many that are spread evenly over each epoch.
  [[nodiscard]] bool is_sampled(Index each_epoch) const {
    return samples_before(steps_, each_epoch) > samples_before(steps_ - 1, each_epoch);
  }
  [[nodiscard]] Index samples_before(Index step, Index each_epoch) const {
    return (epoch_ - 1) * each_epoch +
           (step - epoch_steps_.begin) * each_epoch / epoch_steps_.size();
  }

  // Taking a sample costs a pass over every weight, so there are at most 32 in an epoch.
  void update_average() {
    const Index each_epoch = std::min<Index>(epoch_steps_.size(), 32);
    if (settings_.averaging == 0 || !is_sampled(each_epoch)) return;
    const Zone zone("averaging");
    average_.approach(1 / (1 + settings_.averaging * samples_before(steps_ - 1, each_epoch)));
  }

  Network& network_;
  DataParallel& replicas_;
  Dataset examples_;
  const TrainingSettings& settings_;
  Windows windows_;
  Loss& loss_;
  Adam adam_;
  WeightCopy average_;
  UpdateMeter meter_;
  Tensor carried_;  // the state of each of `own_share_`, from one window to the next
  std::vector<std::int32_t> own_share_;  // of the batch
  std::vector<std::int32_t> chosen_;     // windows
  int epoch_ = 0;
  Index steps_ = 0;
  Range epoch_steps_;
};

void validate(Loss& loss, const HeldOut& held_out, EpochReport& report) {
  const auto [score, calibration] = loss.validate(held_out);
  require_finite(std::isfinite(score.loss), "the validation loss", report.epoch);
  report.validation = score;
  report.vote_weights = calibration.weights();
}

// Those that may be taken for the best.
std::span<const EpochReport> candidates(std::span<const EpochReport> history) {
  const auto first = std::ranges::find(history, true, &EpochReport::is_mature);
  return {first == history.end() ? first - 1 : first, history.end()};
}

double validation_loss(const EpochReport& epoch) { return epoch.validation.value_or(Score{}).loss; }

bool is_out_of_patience(std::span<const EpochReport> history, const TrainingSettings& settings) {
  if (settings.patience == 0 || !history.back().validation) return false;
  const EpochReport* last_gain = candidates(history).data();
  for (const EpochReport& epoch : candidates(history)) {
    if (validation_loss(epoch) < validation_loss(*last_gain) - settings.min_gain)
      last_gain = &epoch;
  }
  return history.back().epoch - last_gain->epoch >= settings.patience;
}

}  // namespace

const EpochReport& kept_epoch(std::span<const EpochReport> history,
                              const TrainingSettings& settings) {
  if (settings.patience == 0 || !history.back().validation) return history.back();
  return *std::ranges::min_element(candidates(history), {}, validation_loss);
}

std::vector<EpochReport> train(Network& network, Loss& loss, Dataset training, Dataset validation,
                               const TrainingSettings& settings, const TrainingObserver& observer,
                               const Checkpointing& checkpointing, Ranks* ranks) {
  if (training.size() == 0) throw Error("there are no examples to train on");
  check_settings(settings);
  std::optional<Zone> setting_up(std::in_place, "setting up");
  check_numbers(network, training, "training example");
  check_numbers(network, validation, "validation example");
  DataParallel replicas(ranks, network);
  Checkpoint checkpoint(checkpointing, {network, loss, training, validation, settings}, observer,
                        replicas);
  Trainer trainer(network, loss, training, settings, replicas);
  WeightCopy best(network.parameters(), settings.patience > 0 && validation.size() > 0);
  const auto state = [&] {
    std::vector<Tensor*> tensors = trainer.state();
    best.list_tensors(tensors);
    return tensors;
  };

  const HeldOut held_out = {network, validation, [&] { return replicas.predict(validation); },
                            settings.calibrate};

  std::vector<EpochReport> history;
  if (checkpointing.resume) history = checkpoint.restore(state());
  setting_up.reset();
  for (bool more = true; more;) {
    const int epoch = static_cast<int>(history.size()) + 1;
    EpochReport& report = history.emplace_back(trainer.run_epoch(epoch, observer));
    trainer.average().swap_with_parameters();
    if (validation.size() > 0) validate(loss, held_out, report);
    if (kept_epoch(history, settings).epoch == epoch) best.take();
    more = epoch < settings.epochs && !is_out_of_patience(history, settings);
    if (more) {
      trainer.average().swap_with_parameters();
      checkpoint.save(history, state());
    }
    if (observer.on_epoch) observer.on_epoch(report);
  }
  best.swap_with_parameters();
  check_last_step(network, trainer.windows(), std::ssize(history));
  checkpoint.spare_other_run();
  network.set_calibration(Calibration(kept_epoch(history, settings).vote_weights));
  return history;
}

std::vector<EpochReport> train(Network& network, Dataset training, Dataset validation,
                               const TrainingSettings& settings, const TrainingObserver& observer,
                               const Checkpointing& checkpointing, Ranks* ranks) {
  return train(network, *default_loss(network, training, settings.class_weights), training,
               validation, settings, observer, checkpointing, ranks);
}

}  // namespace gatework
