// A state that is carried from one batch to the next, by hand and by the trainer.
#include <doctest/doctest.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/trainer.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

TEST_CASE("sequences that are run in two pieces give what they give whole") {
  Random random(1);
  // Each pair of these is one sequence.
  const RandomExamples pieces(random, {.features = 3}, {4, 5, 0, 3, 6, 0, 1, 1});
  const std::vector<std::int64_t> whole_offsets = {0, 9, 12, 18, 20};
  for_each_precision([&](Backend& backend) {
    Network network(backend, {.features = 3});
    build_tagger(network, 20, 1);
    const std::vector<float> whole =
        predict(network, Examples{.offsets = whole_offsets, .features = pieces.features});
    Tensor state(backend, 4, network.state_width());
    backend.zero(state.view());
    std::vector<float> joined(whole.size());
    for (const std::vector<std::int32_t>& chosen : {std::vector{0, 2, 4, 6}, {1, 3, 5, 7}}) {
      network.load(pieces, chosen);
      const std::vector<float> y = download(backend, network.forward_from(state.view()));
      auto next = y.begin();
      for (const std::int32_t piece : chosen) {
        const Index length = pieces.offsets[piece + 1] - pieces.offsets[piece];
        std::copy_n(next, length, joined.begin() + pieces.offsets[piece]);
        next += length;
      }
    }
    CHECK_LT(largest_error(joined, whole), 2e-6);
  });
}

TEST_CASE("a stack's gradient at its first state matches finite differences, under dropout") {
  Random random(2);
  const RandomExamples examples(random, {.features = 3}, {4, 0, 1});
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.features = 3});
    network.add<Lstm>({5, true, true, 0.3F});
    network.add<Rnn>({4, false, true, 0.3F});
    network.add<Gru>({6, true, false, 0.3F});
    scramble(network);
    const Index width = network.state_width();
    REQUIRE_EQ(width, 20 + 4 + 12);
    const std::vector<float> start = draw(random, 3 * width);
    const std::vector<float> dy = draw(random, 3 * 12);
    const std::vector<float> d_last = draw(random, 3 * width);
    const auto loss_at = [&](std::size_t at, float shift) {
      std::vector<float> moved = start;
      moved[at] += shift;
      Tensor state = tensor_of(backend, moved, width);
      network.load_all(examples);
      const auto y = download(backend, network.forward_from(state.view(), training));
      const double of_output = std::inner_product(dy.begin(), dy.end(), y.begin(), 0.0);
      return std::inner_product(d_last.begin(), d_last.end(), state.download().begin(), of_output);
    };
    loss_at(0, 0);
    Tensor d_state = tensor_of(backend, d_last, width);
    backward(network, dy, d_state.view());
    const std::vector<float> gradient = d_state.download();
    for (std::size_t at = 0; at < start.size(); at += 5) {
      CHECK_LT(std::abs((loss_at(at, 0.02F) - loss_at(at, -0.02F)) / 0.04 - gradient[at]), 3e-4);
    }
  });
}

TEST_CASE("a state of the wrong shape is refused") {
  const auto backend = make_backend();
  Random random(3);
  const RandomExamples examples(random, {.features = 3}, {4, 2});
  Network network(*backend, {.features = 3});
  network.add<Lstm>({5});
  scramble(network);
  network.load_all(examples);
  Tensor state(*backend, 2, 5);
  CHECK_THROWS_WITH(network.forward_from(state.view()),
                    "the state must be 2 x 10, with a row for each sequence, but is 2 x 5");
  const ConstMatrix y = network.forward(training);
  CHECK_THROWS_AS(network.backward(y, state.view()), Error);
}

struct Series {
  Random random{4};
  RandomExamples inputs{random, {.features = 3}, {5, 12, 0, 7, 3}};
  std::vector<float> targets = draw(random, 27 * 2);
  Examples examples = {
      .offsets = inputs.offsets, .features = inputs.features, .targets = targets, .per_step = true};
  TrainingSettings settings = {.batch_size = 5, .adam = {.learning_rate = 0.01}, .truncation = 5};
};

TEST_CASE_FIXTURE(Series, "truncated training equals a loop that carries the state by hand") {
  const std::vector<std::int64_t> offsets = {0, 5, 10, 15, 17, 22, 24, 27};
  Examples windows = examples;
  windows.offsets = offsets;
  for_each_backend([&](Backend& backend) {
    Network by_hand(backend, {.features = 3});
    build_tagger(by_hand, 6, 2);
    Adam adam(by_hand.parameters(), settings.adam);
    SquaredErrorLoss loss(backend);
    Tensor state(backend, 4, by_hand.state_width());
    backend.zero(state.view());
    for (const std::vector<std::int32_t>& chosen : {std::vector{1, 4, 0, 6}, {2, 5}, {3}}) {
      by_hand.load(windows, chosen);
      const Matrix running = state.view().row_range(0, std::ssize(chosen));
      by_hand.backward(loss.add(by_hand.forward_from(running, training), by_hand.batch()));
      adam.step();
    }
    for (const int most_positions : {100, 6}) {
      Network network(backend, {.features = 3});
      build_tagger(network, 6, 2);
      settings.max_batch_tokens = most_positions;
      const EpochReport epoch = train(network, examples, {}, settings).at(0);
      CHECK_EQ(epoch.positions, 27);
      CHECK_LT(std::abs(epoch.training.loss - loss.score().loss), 1e-6);
      CHECK_LT(largest_error(all_values(network), all_values(by_hand)), 2e-5);
    }
  });
}

TEST_CASE_FIXTURE(Series, "truncated training resumes to the same bits") {
  const auto backend = make_backend();
  const ScratchFolder folder;
  settings.epochs = 4;
  settings.batch_size = 2;  // so that epochs differ in their number of steps
  settings.averaging = 0.5;
  const auto run = [&](const TrainingObserver& observer, const Checkpointing& checkpointing) {
    Network network(*backend, {.features = 3});
    build_tagger(network, 6, 2);
    train(network, examples, {}, settings, observer, checkpointing);
    return all_values(network);
  };
  const auto stop = [](const EpochReport& at) {
    if (at.epoch == 3) throw Error("stopped");
  };
  CHECK_THROWS_WITH(run({.on_epoch = stop}, {folder.path("checkpoint")}), "stopped");
  CHECK_EQ(run({}, {folder.path("checkpoint"), true}), run({}, {}));
}

TEST_CASE_FIXTURE(Series, "truncation refuses what it would get wrong") {
  const auto backend = make_backend();
  Network network(*backend, {.features = 3});
  network.add<Gru>({.hidden = 1, .bidirectional = true, .all_steps = true});
  scramble(network);
  CHECK_THROWS_WITH(
      train(network, examples, {}, settings),
      "truncation needs layers that read in one direction, and gru1 reads later steps too");
  examples.per_step = false;
  examples.targets = examples.targets.first(10);
  CHECK_THROWS_WITH(train(network, examples, {}, settings),
                    "truncation needs one input, with an answer at every step");
}

}  // namespace
}  // namespace gatework::test
