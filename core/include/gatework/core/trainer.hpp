// Trains a network with Adam, epoch by epoch.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gatework/core/adam.hpp"
#include "gatework/core/loss.hpp"
#include "gatework/core/network.hpp"
#include "gatework/core/ranks.hpp"

namespace gatework {

struct TrainingSettings {
  int epochs = 1;
  int batch_size = 32;
  AdamSettings adam;
  std::uint32_t seed = 1;            // for the order of the examples, and for dropout
  double learning_rate_decay = 1;    // the rate is multiplied by this after each epoch
  std::vector<float> class_weights;  // for the default loss; none means 1
  // If not 0, the result is a running average of the weights, which looks back over about this
  // share of the steps so far.
  double averaging = 0;
  // A batch with more positions is run in parts whose gradients are summed, which bounds memory.
  int max_batch_tokens = 32'768;

  // These need validation examples.
  // If not 0, training ends this many epochs after its best one, and goes back to that.
  int patience = 0;
  // An epoch that ends before this many steps is not taken for the best. A small data set has short
  // epochs, and few validation examples to judge them by.
  int min_steps = 0;
  bool calibrate = true;  // the loss may fit the network's calibration, starting from its own
  // An epoch that lowers the validation loss by no more than this does not renew `patience`.
  double min_gain = 0;

  // If above 1, this many batches' examples are drawn at a time, and those of similar length go
  // together. A GPU gains from that, since it takes as long over a batch as over its longest
  // example.
  int length_pool = 0;
  // An order of one's own, in place of the random one. It gives every example's number once, for an
  // epoch counted from 1, and each `batch_size` of them in turn are a batch. It must give the same
  // order whenever it is asked for the same epoch.
  std::function<std::vector<std::int32_t>(int epoch)> batch_order;

  // If not 0, backpropagation through time is truncated. A batch's sequences are taken this many
  // steps at a time, with an update after each, and the state is carried from one to the next. It
  // needs an answer at every step, and layers that read in one direction.
  int truncation = 0;
};

// Every example's number, once. Each `batch_size` of them in turn are a batch, and only the last
// may be smaller. Unless the settings have a `batch_order`, it depends on the seed, the epoch and
// `length_pool`.
std::vector<std::int32_t> draw_batches(const Network& network, Dataset examples,
                                       const TrainingSettings& settings, int epoch);

// Euclidean norms over a layer's parameters, as root mean squares over up to 8 steps of an epoch.
struct LayerUpdate {
  std::string layer;
  double gradient = 0;  // before any clipping
  double update = 0;
};

// An epoch, whole or so far.
struct EpochReport {
  int epoch = 0;        // from 1
  Score training;       // as each batch was met, with dropout on
  Index positions = 0;  // trained on
  double seconds = 0;   // spent on that
  // Of the network as it would be if training ended here: averaged, and with these vote weights.
  std::optional<Score> validation;
  std::vector<float> vote_weights;
  std::vector<LayerUpdate> layers;  // once it is whole
  bool is_mature = false;           // `min_steps` had been taken by its end
  double done = 1;                  // the share of its steps
};

// The epoch whose weights a finished run keeps.
const EpochReport& kept_epoch(std::span<const EpochReport> history,
                              const TrainingSettings& settings);

// Is told how much of some other long task is done, from 0 to 1.
using TaskProgress = std::function<void(std::string_view task, double done)>;

// Any may be empty, and may throw to stop the training.
struct TrainingObserver {
  std::function<void(const EpochReport&)> on_progress;  // a few times a second
  std::function<void(const EpochReport&)> on_epoch;     // once its checkpoint is written
  std::function<void(const std::string&)> on_note;
  std::function<void(const std::string&)> on_warning;
  TaskProgress on_task;
};

// After each epoch but the last, all of the run's state goes to a file. The caller removes that
// once the result is safe.
struct Checkpointing {
  std::string path;  // none turns it off
  // Goes on from the file, if there is one, to the same bits as a run that never stopped. The
  // network must be as it was at the start of that run. Other data or settings are refused.
  bool resume = false;
  std::string settings;  // lines that must also be the same, and are quoted if they are not
};

// `validation` may be empty. Throws at the start if an
// example holds NaN or infinity, and later if the loss or a weight stops being a finite number.
// With `ranks`, all of them must call this alike; all end with the same weights, and only the first
// touches the checkpoint.
std::vector<EpochReport> train(Network& network, Loss& loss, Dataset training, Dataset validation,
                               const TrainingSettings& settings,
                               const TrainingObserver& observer = {},
                               const Checkpointing& checkpointing = {}, Ranks* ranks = nullptr);
// The same, with the `default_loss`.
std::vector<EpochReport> train(Network& network, Dataset training, Dataset validation,
                               const TrainingSettings& settings,
                               const TrainingObserver& observer = {},
                               const Checkpointing& checkpointing = {}, Ranks* ranks = nullptr);

}  // namespace gatework
