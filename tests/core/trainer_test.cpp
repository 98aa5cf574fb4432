// The optimiser's and the trainer's settings, and checkpoints.
#include "gatework/core/trainer.hpp"

#include <array>

#include <doctest/doctest.h>

#include "gatework/core/inference.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

constexpr Input few_words = {.vocabulary = 30};

// A small network with every kind of dropout, on labels that it can only learn by heart.
struct Run {
  explicit Run(Backend& backend) : network(backend, few_words) {
    network.add<Embedding>({.width = 6});
    network.add<FeatureDropout>({.rate = 0.1F});
    network.add<Lstm>({.hidden = 5, .all_steps = true, .recurrent_dropout = 0.2F});
    network.add<Dropout>({.rate = 0.1F});
    network.add<Mean>();
    network.add<Dense>({.units = 1});
    network.parameters().initialise(1);
  }

  // The weights, and then the vote's.
  std::vector<float> result(const TrainingSettings& settings, const TrainingObserver& observer = {},
                            const Checkpointing& checkpointing = {}) {
    history = train(network, examples, held_out, settings, observer, checkpointing);
    std::vector<float> values = all_values(network);
    values.push_back(network.calibration().weights().front());
    return values;
  }

  Random random{4};
  RandomExamples examples{random, few_words, draw_lengths(random, 24, 7)};
  RandomExamples held_out{random, few_words, draw_lengths(random, 24, 7)};
  Network network;
  std::vector<EpochReport> history;
};

TEST_CASE("clipping scales all gradients by their joint norm, and only when it is too large") {
  for_each_backend([](Backend& backend) {
    for (const auto& [limit, scale] : {std::pair{6.5, 0.5}, {20.0, 1.0}}) {
      Parameters parameters(backend);
      Parameter& dense = parameters.add({.rows = 100, .columns = 25});
      Parameter& table = parameters.add({.rows = 3, .columns = 1, .sparse = true});
      parameters.initialise(1);
      dense.gradient().upload(std::vector(2500, 0.1F));  // norms of 5 and 12 make 13
      table.gradient().upload(std::array{0.0F, 12.0F, 0.0F});
      table.touch(std::array{1});
      // With no memory and an epsilon of 1, a step is -g / (|g| + 1).
      Adam(parameters,
           {.learning_rate = 1, .beta1 = 0, .beta2 = 0, .epsilon = 1, .clip_norm = limit})
          .step();
      const auto step = [factor = scale](double g) { return -g * factor / (g * factor + 1); };
      CHECK_LT(largest_error(dense.values().download(), std::vector(2500, step(0.1))), 1e-6);
      CHECK_LT(largest_error(table.values().download(), std::array{0.0, step(12), 0.0}), 1e-6);
    }
  });
}

TEST_CASE("AdamW decays the values that it moves, and a parameter may have its own adam") {
  for_each_backend([](Backend& backend) {
    Parameters parameters(backend);
    Parameter& table = parameters.add({.rows = 2, .sparse = true, .adam = {3, 2.5F}});
    table.change().upload(std::array{8.0F, 8.0F});
    table.gradient().upload(std::array{0.0F, 5.0F});
    table.touch(std::array{1});
    Adam(parameters, {.learning_rate = 0.1, .beta2 = 0, .weight_decay = 0.5}).step();
    CHECK_LT(largest_error(table.values().download(), std::array{8.0, 8 - 0.3 * 5 / 7.5 - 0.4}),
             1e-5);
  });
}

// With nothing to read, a network's one logit is its bias, which makes its path easy to foresee.
TEST_CASE("class weights, a decaying rate and averaging move a bias as they should") {
  for_each_backend([](Backend& backend) {
    Random random(1);
    RandomExamples examples(random, {.features = 1}, {0, 0, 0, 0});
    examples.labels = {0, 0, 0, 1};
    const auto bias_after = [&](const TrainingSettings& settings) {
      Network network(backend, {.features = 1});
      network.add<Mean>();
      network.add<Dense>({.units = 1});
      network.parameters().initialise(1);
      train(network, examples, {}, settings);
      return network.parameters()["dense1.bias"].values().download().front();
    };
    const AdamSettings by_sign = {.learning_rate = 0.1, .beta1 = 0, .beta2 = 0};
    const std::array found = {
        bias_after({.epochs = 3, .adam = by_sign, .learning_rate_decay = 0.5}),
        bias_after({.epochs = 3, .adam = by_sign, .averaging = 1}),
        bias_after({.epochs = 2, .adam = by_sign, .averaging = 0.25}),
        bias_after({.epochs = 200, .adam = {.learning_rate = 0.05}, .class_weights = {1, 6}})};
    CHECK_LT(largest_error(found, std::array{-0.175, -0.2, -0.18, std::log(2.0)}), 1e-3);
  });
}

TEST_CASE("a batch that is run in parts gives the same weights, within rounding") {
  for_each_backend([](Backend& backend) {
    TrainingSettings settings = {.epochs = 2, .batch_size = 12, .adam = {.epsilon = 1e-3}};
    const std::vector<float> whole = Run(backend).result(settings);
    settings.max_batch_tokens = 5;
    Run in_parts(backend);
    const std::vector<float> found = in_parts.result(settings);
    CHECK_LT(largest_error(found, whole), 1e-6);
    CHECK((found != whole));
    CHECK_EQ(in_parts.history.back().positions, in_parts.examples.offsets.back());
  });
}

TEST_CASE("early stopping ends soon after the best epoch, and gives that epoch's model") {
  const auto backend = make_backend();
  TrainingSettings settings = {.epochs = 100,
                               .batch_size = 4,
                               .adam = {.learning_rate = 0.03},
                               .averaging = 0.3,
                               .patience = 3};
  Run stopped(*backend);
  const std::vector<float> kept = stopped.result(settings);
  const EpochReport& best = kept_epoch(stopped.history, settings);
  CHECK_EQ(std::ssize(stopped.history), best.epoch + 3);
  CHECK_EQ(evaluate(stopped.network, stopped.held_out).loss,
           best.validation.value_or(Score{}).loss);
  settings.min_steps = 6 * (best.epoch + 4) + 1;
  Run later(*backend);
  later.result(settings);
  CHECK_GE(kept_epoch(later.history, settings).epoch, best.epoch + 5);
  settings.epochs = best.epoch;
  settings.patience = 0;
  CHECK((Run(*backend).result(settings) == kept));
}

struct Interrupted {
  void stop_after(int epoch, Backend& backend, bool resume = false) const {
    const auto stop = [epoch](const EpochReport& at) {
      if (at.epoch == epoch) throw Error("stopped");
    };
    check_refusal(
        [&] { Run(backend).result(settings, {.on_epoch = stop}, {path, resume, "a\nb"}); },
        {"stopped"});
  }

  ScratchFolder folder;
  std::string path = folder.path("checkpoint");
  TrainingSettings settings = {.epochs = 4,
                               .batch_size = 10,
                               .adam = {.learning_rate = 0.05, .clip_norm = 0.5},
                               .learning_rate_decay = 0.9,
                               .averaging = 0.5,
                               .patience = 4};
};

TEST_CASE_FIXTURE(Interrupted, "a run that is stopped twice resumes to the same bits") {
  for_each_backend([&](Backend& backend) {
    for (const int patience : {0, 4}) {
      settings.patience = patience;
      Run whole(backend);
      const std::vector<float> expected = whole.result(settings);
      stop_after(1, backend);
      stop_after(3, backend, true);
      Run resumed(backend);
      int epochs_run = 0;
      const TrainingObserver counter = {.on_epoch = [&](const EpochReport&) { ++epochs_run; }};
      CHECK((resumed.result(settings, counter, {path, true, "a\nb"}) == expected));
      CHECK_EQ(epochs_run, 1);
      CHECK_EQ(resumed.history.at(1).training.loss, whole.history.at(1).training.loss);
    }
  });
}

TEST_CASE_FIXTURE(Interrupted, "resuming refuses other data, settings or weights") {
  const auto backend = make_backend();
  stop_after(1, *backend);
  Run run(*backend);
  const auto refuses = [&](const char* lines, std::initializer_list<std::string> expected) {
    check_refusal([&] { run.result(settings, {}, {path, true, lines}); }, expected);
  };
  refuses("a\nc", {"\"b\"", "\"c\""});
  SUBCASE("a label") {
    run.held_out.labels[3] ^= 1;
    refuses("a\nb", {"other data"});
  }
  SUBCASE("a setting") {
    settings.adam.beta2 = 0.99;
    refuses("a\nb", {"other settings"});
  }
  SUBCASE("the loss") {
    SquaredErrorLoss other(*backend);
    const Checkpointing resuming = {path, true, "a\nb"};
    check_refusal(
        [&] { train(run.network, other, run.examples, run.held_out, settings, {}, resuming); },
        {"other settings"});
  }
  SUBCASE("the starting weights") {
    run.network.parameters().initialise(2);
    refuses("a\nb", {"starting weights"});
  }
}

TEST_CASE_FIXTURE(Interrupted, "a fresh run spares an old checkpoint, and outlives a failed one") {
  const auto backend = make_backend();
  stop_after(2, *backend);
  const std::string old = read_file(path);
  std::string warnings;
  const TrainingObserver observer = {
      .on_warning = [&](const std::string& line) { warnings += line; }};
  const std::vector<float> expected = Run(*backend).result(settings, observer, {path});
  Run(*backend).result(settings, observer, {path});
  CHECK((read_file(path + ".old") == old));
  CHECK((Run(*backend).result(settings, observer, {folder.path("no/folder")}) == expected));
  check_mentions(warnings, {"Checkpointing::resume", "epoch 3 has no checkpoint"});
}

}  // namespace
}  // namespace gatework::test
