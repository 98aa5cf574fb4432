// Looking inside a network: its gates, its attributions and its profile.
#include <doctest/doctest.h>

#include "gatework/core/attribution.hpp"
#include "gatework/core/inference.hpp"
#include "gatework/core/lstm_record.hpp"
#include "gatework/core/trainer.hpp"
#include "gatework/kernels/profiler.hpp"
#include "reference/reference_recurrence.hpp"
#include "support/backends.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

reference::Values widened(const std::vector<float>& values) {
  return {values.begin(), values.end()};
}

// c = f * c_prev + i * g and h = o * tanh(c), along the direction's own way through the text.
double cell_error(const LstmRecord& record) {
  const auto& values = record.values;
  double worst = 0;
  for (Index at = 0; at < std::ssize(values[0]); ++at) {
    const Index before = at + (record.is_backward ? record.hidden : -record.hidden);
    const double c_prev =
        before < 0 || before >= std::ssize(values[0]) ? 0 : values[LstmRecord::c][before];
    const double c =
        values[LstmRecord::f][at] * c_prev + values[LstmRecord::i][at] * values[LstmRecord::g][at];
    worst += std::abs(c - values[LstmRecord::c][at]) +
             std::abs(values[LstmRecord::o][at] * std::tanh(c) - values[LstmRecord::h][at]);
  }
  return worst / values[0].size();
}

TEST_CASE("recorded values obey the cell's equations, and match the reference") {
  constexpr int hidden = 11;
  constexpr int steps = 9;
  for_each_backend([](Backend& backend) {
    Random random(3);
    // With a one-hot input for each step, W's gradient has each step's gate gradient as a row.
    RandomExamples examples(random, {.features = steps}, {steps});
    for (int at = 0; at < steps * steps; ++at)
      examples.features[at] = at % (steps + 1) == 0 ? 1 : 0;
    Network network(backend, {.features = steps});
    network.add<Lstm>({hidden, true, true, 0.5F});
    for (Parameter& parameter : network.parameters())
      parameter.change().upload(draw(random, parameter.size()));
    const auto weights = [&](const char* name) {
      return widened(network.parameters()[name].values().download());
    };
    const reference::Layer lstm = {steps,
                                   hidden,
                                   2,
                                   true,
                                   weights("lstm1.input_weights"),
                                   weights("lstm1.recurrent_weights"),
                                   weights("lstm1.bias")};
    const std::vector<float> score = draw(random, steps * 2 * hidden);
    const auto h = reference::forward(lstm, {steps}, widened(examples.features));
    const auto da =
        reference::backward(lstm, {steps}, widened(examples.features), widened(score)).w;

    network.load(examples, examples.all);
    const std::vector<LstmRecord> records = record_lstms(network, score);
    REQUIRE_EQ(records.size(), 2);
    for (int direction = 0; direction < 2; ++direction) {
      std::vector<double> own_h;
      std::vector<double> norms;
      std::vector<double> effect(hidden);
      for (int row = direction; row < 2 * steps; row += 2) {
        for (int unit = 0; unit < hidden; ++unit) {
          effect[unit] += own_h.emplace_back(h[row * hidden + unit]) * score[row * hidden + unit];
        }
        const double* gates = &da[row * 4 * hidden];
        norms.push_back(std::sqrt(std::inner_product(gates, gates + 4 * hidden, gates, 0.0)));
      }
      CHECK_LT(cell_error(records[direction]), 1e-6);
      CHECK_LT(largest_error(records[direction].values[LstmRecord::h], own_h), 1e-5);
      CHECK_LT(relative_error(records[direction].gradient, norms), 1e-5);
      CHECK_LT(largest_error(records[direction].effect, effect), 1e-4);
    }
    CHECK_EQ(std::ranges::max(network.parameters()["lstm1.bias"].gradient().download()), 0);
  });
}

TEST_CASE("a unit's statistics are its saturation, its memory and whether it moves") {
  LstmRecord record = {.hidden = 2};
  record.values = {{0.01F, 0.5F, 0.99F, 0.5F},
                   {0.9F, 0.5F, 0.9F, 0.125F},
                   {-0.95F, 0, 0.5F, 0},
                   {1, 1, 1, 1},
                   {0, 0, 0, 0},
                   {0.3F, 0.3F, 0.305F, -0.3F}};
  std::vector<UnitStatistics> units(2);
  UnitStatistics::add(record, units);
  CHECK_EQ(units[0].share_low(LstmRecord::i), 0.5);
  CHECK_EQ(units[0].share_high(LstmRecord::i), 0.5);
  CHECK_EQ(units[0].share_low(LstmRecord::g), 0.5);
  CHECK_EQ(units[1].share_low(LstmRecord::g), 0);
  CHECK_EQ(units[0].memory_length(), doctest::Approx(-1 / std::log(0.9)));
  CHECK_EQ(units[1].memory_length(), doctest::Approx(1 / std::log(4)));
  CHECK(units[0].is_dead());
  CHECK_FALSE(units[1].is_dead());
}

TEST_CASE("a plain RNN's unit remembers by its weight on itself") {
  for_each_backend([](Backend& backend) {
    Network network(backend, {.features = 1});
    network.add<Rnn>({.hidden = 2, .bidirectional = true});
    network.parameters().initialise(1);
    network.parameters()["rnn1.recurrent_weights"].change().upload(
        {{0.5F, 3, 3, -0.25F, 0.9F, 3, 3, 0.1F}});
    const std::vector<std::int64_t> offsets = {0, 3};
    network.load_all(
        Examples{.offsets = offsets, .features = std::vector(3, 0.0F)});  // so h stays 0
    std::vector<double> kept;
    for (const LstmRecord& record : record_lstms(network)) {
      std::vector<UnitStatistics> units(2);
      UnitStatistics::add(record, units);
      for (const UnitStatistics& unit : units) kept.push_back(std::exp(-1 / unit.memory_length()));
    }
    CHECK_LT(largest_error(kept, std::array{0.5, 0.25, 0.9, 0.1}), 1e-6);
  });
}

TEST_CASE("integrated gradients add up to the change in the score") {
  for_each_backend([](Backend& backend) {
    Random random(8);
    const RandomExamples examples(random, {.vocabulary = 5}, {3, 7});
    Network network(backend, {.vocabulary = 5});
    network.add<Embedding>({.width = 6, .trainable = false, .range = 4});
    network.add<Lstm>({.hidden = 8, .bidirectional = true, .all_steps = true});
    network.add<Dropout>({0.5F});
    network.add<Maximum>();
    network.add<Dense>({2});
    network.parameters().initialise(2);
    const Attribution found = integrate_gradients(network, examples, 1, {{-2.0F, 2.0F}});
    const auto score = [&] {
      const std::vector<float> logits = predict(network, examples);
      return 2 * (logits[3] - logits[2]);
    };
    const double whole = score();
    backend.zero(network.parameters()["embedding1.table"].change().view());
    REQUIRE_EQ(found.shares.at(0).size(), 7);
    REQUIRE_GT(std::abs(whole - score()), 0.1);
    CHECK_LT(std::abs(found.baseline - score()), 1e-5);
    CHECK_LT(
        std::abs(std::reduce(found.shares[0].begin(), found.shares[0].end()) / (whole - score()) -
                 1),
        0.01);
  });
}

TEST_CASE("in a linear network, each token's share is its own term") {
  for_each_backend([](Backend& backend) {
    Network network(backend, {.vocabulary = 3});
    network.add<Embedding>({.width = 1});
    network.add<Mean>();
    network.parameters()["embedding1.table"].change().upload({{4.0F, -8.0F, 100.0F}});
    const std::vector<std::int64_t> offsets = {0, 4};
    const std::vector<std::int32_t> tokens = {0, 1, 1, 0};
    const Attribution found = integrate_gradients(network, Examples{offsets, tokens}, 0, {{1.0F}});
    CHECK_LT(largest_error(found.shares.at(0), std::array{1, -2, -2, 1}), 1e-6);
  });
}

TEST_CASE("a profile counts each phase's calls and arithmetic, and changes no result") {
  for_each_backend([](Backend& backend) {
    Random random(1);
    const RandomExamples examples(random, {.features = 3}, {5, 2, 4, 1});
    const auto run = [&] {
      Network network(backend, {.features = 3});
      network.add<Lstm>({.hidden = 7});
      network.add<Dense>({1});
      network.parameters().initialise(1);
      train(network, examples, {}, {.batch_size = 2});
      return all_values(network);
    };
    Profiler profiler(backend);
    const std::vector<float> profiled = run();
    const Profile profile = profiler.finish();
    CHECK_EQ(largest_error(profiled, run()), 0);
    const auto phase = [&](const std::string& title) {
      const auto found = std::ranges::find(profile.phases, title, &Phase::title);
      REQUIRE_MESSAGE(found != profile.phases.end(), title);
      return *found;
    };
    CHECK_EQ(phase("optimiser").calls, 2);
    CHECK_EQ(phase("lstm1: weight gradients").operations, 2 * 12 * (3 + 7) * 28);
    CHECK_GT(phase("lstm1: forward").bytes, 0);
    CHECK_GT(phase(backend.schedule(7) == Schedule::fused ? "lstm1: BPTT" : "lstm1: BPTT, gates")
                 .seconds,
             0);
    CHECK(std::ranges::is_sorted(profile.timeline, {}, &Profile::Slice::start));
  });
}

}  // namespace
}  // namespace gatework::test
