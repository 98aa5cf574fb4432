// Training on numbers and on an answer for each step, and what the history records of it.
#include <doctest/doctest.h>

#include "gatework/core/inference.hpp"
#include "gatework/core/random.hpp"
#include "gatework/core/trainer.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

// y = (x, 2 x), on the sequences (1, 2), () and (3).
struct Doubler {
  std::vector<std::int64_t> offsets = {0, 2, 2, 3};
  std::vector<float> features = {1, 2, 3};
  std::vector<float> targets = {0, 2, 2, 2, 3, 9};
  Examples examples = {
      .offsets = offsets, .features = features, .targets = targets, .per_step = true};

  static void build(Network& network) {
    network.add<Dense>({2});
    network.parameters().initialise(1);
    network.parameters()["dense1.weights"].change().upload({{1.0F, 2.0F}});
  }
};

TEST_CASE_FIXTURE(Doubler, "squared error is the mean over every output, in the batch's order") {
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.features = 1});
    build(network);
    SquaredErrorLoss loss(backend);
    network.load(examples, {{2, 1, 0}});
    const auto gradient = download(backend, loss.add(network.forward(), network.batch()));
    CHECK_LT(largest_error(gradient, std::array{0., -1., 1 / 3., 0., 0., 2 / 3.}), 1e-6);
    CHECK_EQ(loss.score().loss, doctest::Approx(14 / 6.0));
    CHECK_EQ(evaluate(network, examples).loss, doctest::Approx(14 / 6.0));
    examples.targets = std::span(targets).first(3);
    check_refusal([&] { evaluate(network, examples); }, {"3 x 2", "3 x 1"});
    examples.targets = targets;
  });
}

// Example e has the one feature e + 1 and the targets (0, 0), of which only the second counts, by a
// half.
struct HalfWeighted final : ExampleMaker {
  [[nodiscard]] Index targets() const override { return 2; }
  void make(std::int32_t example, Room room) const override {
    room.features[0] = example + 1.0F;
    std::ranges::fill(room.targets, 0.0F);
    std::ranges::copy(std::array{0.0F, 0.5F}, room.weights.begin());
  }
  void add_to(Digest& /*digest*/) const override {}
};

TEST_CASE_FIXTURE(Doubler,
                  "made examples have their errors weighted, and stored ones after them do not") {
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.features = 1});
    build(network);
    SquaredErrorLoss loss(backend);
    const HalfWeighted maker;
    network.load(Examples{.offsets = std::array<std::int64_t, 3>{0, 1, 2}, .maker = &maker},
                 {{1, 0}});
    const auto gradient = download(backend, loss.add(network.forward(), network.batch()));
    CHECK_LT(largest_error(gradient, std::array{0., 1., 0., 0.5}), 1e-6);
    CHECK_EQ(loss.score().loss, doctest::Approx(0.5 * (16 + 4) / 4));
    CHECK_EQ(evaluate(network, examples).loss, doctest::Approx(14 / 6.0));
  });
}

TEST_CASE("cross-entropy matches its formula at any number of classes") {
  for_each_backend([&](Backend& backend) {
    for (const Index columns : {1, 2, 15, 16, 17, 70}) {
      const std::vector<float> logits = Random(columns).uniforms(columns, 30);
      const Tensor output = tensor_of(backend, logits, 1, columns);
      double sum = columns == 1 ? 1 : 0;
      for (const double logit : logits) sum += std::exp(logit);
      for (std::int32_t label = 0; label < classes_of(columns); ++label) {
        Batch batch(backend, {.features = 1});
        batch.load({.offsets = std::array<std::int64_t, 2>{}, .labels = {&label, 1}},
                   numbers_below(1));
        CrossEntropyLoss loss(backend);
        const Index own = label - (classes_of(columns) - columns);
        std::vector<double> slopes(columns);
        for (Index k = 0; k < columns; ++k)
          slopes[k] = std::exp(double{logits[k]}) / sum - (k == own ? 1 : 0);
        CHECK_LT(largest_error(download(backend, loss.add(output.view(), batch)), slopes), 1e-6);
        CHECK_EQ(loss.score().loss, doctest::Approx(std::log(sum) - (own < 0 ? 0 : logits[own])));
      }
    }
  });
}

TEST_CASE_FIXTURE(Doubler, "absolute error has the errors' signs for its gradient") {
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.features = 1});
    build(network);
    AbsoluteErrorLoss loss(backend);
    network.load(examples, {{2, 1, 0}});
    const auto gradient = download(backend, loss.add(network.forward(), network.batch()));
    CHECK_LT(largest_error(gradient, std::array{0., -1 / 6., 1 / 6., 0., 0., 1 / 6.}), 1e-6);
    CHECK_EQ(loss.score().loss, doctest::Approx((3 + 1 + 2) / 6.0));
  });
}

// The sum of the outputs. It notes the examples that it is shown.
struct SumLoss final : Loss {
  explicit SumLoss(Backend& backend) : ones(backend) {}

  ConstMatrix add_part(ConstMatrix output, const Batch& batch, Index /*whole*/) override {
    seen.append_range(batch.examples().host);
    for (const float value : download(ones.backend(), output)) total.loss += value;
    ones.resize(output.rows, output.columns);
    ones.upload(std::vector(output.rows * output.columns, 1.0F));
    return ones.view();
  }
  Score score() override { return total; }
  void reset() override { total = {}; }

  Tensor ones;
  Score total;
  std::vector<std::int32_t> seen;
};

TEST_CASE_FIXTURE(Doubler, "training follows a loss and an order of batches of one's own") {
  const auto backend = make_backend();
  Network network(*backend, {.features = 1});
  build(network);
  SumLoss loss(*backend);
  TrainingSettings settings = {.batch_size = 3, .adam = {.learning_rate = 0.25}};
  settings.batch_order = [](int epoch) { return std::vector{2, 0, epoch}; };
  const EpochReport epoch = train(network, loss, examples, examples, settings).at(0);
  CHECK((loss.seen == std::vector{2, 0, 1, 0, 1, 2}));  // then for validation, in their own order
  CHECK_EQ(epoch.training.loss, doctest::Approx(6 * (1 + 2)));
  // Adam's first step lowers both weights and both biases by the learning rate.
  CHECK_EQ(epoch.validation->loss, doctest::Approx(6 * (0.75 + 1.75) - 6 * 0.25));

  for (const std::vector<int>& wrong : {std::vector{0}, {0, 1, 1}, {0, 1, 3}, {-1, 0, 1}}) {
    settings.batch_order = [&](int /*epoch*/) { return wrong; };
    check_refusal([&] { train(network, loss, examples, {}, settings); }, {"batch_order"});
  }
}

TEST_CASE_FIXTURE(Doubler, "the history has each layer's gradient and update") {
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.features = 1});
    build(network);
    const auto layers = train(network, examples, examples, {.max_batch_tokens = 2}).at(0).layers;
    REQUIRE_EQ(layers.size(), 1);
    CHECK_EQ(layers[0].layer, "dense1");
    // dW is (1, -5) / 3 and db is (1, -1) / 3. Adam's first step moves each by its rate.
    CHECK_EQ(layers[0].gradient, doctest::Approx(std::sqrt(28) / 3));
    CHECK_LT(std::abs(layers[0].update - 2e-3), 1e-6);
  });
}

TEST_CASE("a network learns a label for each step" *
          doctest::skip(device_under_test() != Device::cpu)) {
  for_each_backend([](Backend& backend) {
    Random random(2);
    RandomExamples rows(random, {.vocabulary = 3}, draw_lengths(random, 64, 8));
    rows.labels.assign(rows.tokens.size(), 0);  // each is the token before it
    for (const std::int32_t row : rows.all) {
      for (Index at = rows.offsets[row] + 1; at < rows.offsets[row + 1]; ++at)
        rows.labels[at] = rows.tokens[at - 1];
    }
    Examples examples = rows;
    examples.per_step = true;
    Network network(backend, {.vocabulary = 3});
    network.add<Embedding>({.width = 4});
    network.add<Lstm>({.hidden = 12, .all_steps = true});
    network.add<Dense>({3});
    network.parameters().initialise(1);
    const auto history =
        train(network, examples, examples, {.epochs = 40, .batch_size = 16, .adam = {0.03}});
    CHECK_EQ(history.back().validation.value().examples, rows.tokens.size());
    CHECK_EQ(history.back().validation.value().accuracy, 1);
  });
}

TEST_CASE_FIXTURE(Doubler, "gains under min_gain do not renew patience, but the best is kept") {
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.features = 1});
    build(network);
    TrainingSettings settings = {.epochs = 9, .patience = 2};
    CHECK_EQ(train(network, examples, examples, settings).size(), 9);
    settings.min_gain = 0.5;
    const auto history = train(network, examples, examples, settings);
    CHECK_EQ(history.size(), 3);
    CHECK_EQ(kept_epoch(history, settings).epoch, 3);
  });
}

}  // namespace
}  // namespace gatework::test
