// Results depend on the data and the seed, and not on threads or on what shares a batch.
#include <array>

#include <doctest/doctest.h>

#include "gatework/core/trainer.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/backends.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

constexpr Input words = {.vocabulary = 200};

void check_same_bits(int hidden, const std::vector<int>& lengths) {
  Random random(2);
  const RandomExamples examples(random, words, lengths);
  const auto train_on = [&](int threads) {
    std::vector<std::vector<float>> results;
    for_each_precision(
        [&](Backend& backend) {
          if (backend.precision() == Precision::int8) return;  // which trains as `mixed`
          Network network(backend, words);
          build_classifier(network, hidden);
          train(network, examples, {}, {.epochs = 2, .batch_size = 100});
          results.push_back(all_values(network));
        },
        threads);
    return results;
  };
  const auto alone = train_on(1);
  CHECK((train_on(2) == alone));
  if (device_under_test() == Device::cpu) CHECK((train_on(5) == alone));
}

TEST_CASE("training gives the same bits every time, on 1, 2 or 5 threads" *
          doctest::test_suite("long")) {
  Random random(1);
  check_same_bits(32, draw_lengths(random, 110, 150));
  check_same_bits(260, {12, 3});  // where threads divide the hidden units
}

TEST_CASE("an example scores the same alone, in any batch, and from the projection cache") {
  Random random(3);
  const RandomExamples examples(random, words, draw_lengths(random, 40, 30));
  for_each_precision([&](Backend& backend) {
    Network network(backend, words);
    build_classifier(network, 33, 3);
    std::vector<float> alone;
    for (const std::int32_t example : examples.all) {
      network.load(examples, std::array{example});
      std::ranges::copy(download(backend, network.forward()), std::back_inserter(alone));
    }
    CHECK_LT(largest_error(forward(network, examples, {}), alone), 1e-6);
    network.parameters().initialise(7);  // the same values, and an empty cache
    CHECK_LT(largest_error(forward(network, examples, {}), alone), 1e-6);
  });
}

TEST_CASE("a network takes the precision that it prefers, unless its back end has its own") {
  Random random(3);
  const RandomExamples examples(random, words, {5, 9});
  const auto outputs = [&](std::optional<Precision> chosen, Precision preferred, Pass pass = {}) {
    const auto backend = make_backend({.precision = chosen});
    Network network(*backend, words);
    build_classifier(network, 8);
    forward(network, examples, {});  // which fills the projection cache
    network.prefer(preferred);
    return forward(network, examples, pass);
  };
  using enum Precision;
  const bool has_integers = make_backend({.precision = int8})->precision() == int8;
  CHECK_EQ(outputs({}, int8) != outputs({}, fp32), has_integers);
  CHECK((outputs({}, int8) == outputs(int8, fp32)));
  CHECK((outputs(fp32, int8) == outputs({}, fp32)));
  CHECK((outputs({}, int8, training) == outputs({}, mixed, training)));
  CHECK((outputs({}, int8, {.probing = true}) == outputs({}, fp32, {.probing = true})));
}

TEST_CASE("prediction matches a training pass when the cache overflows or the weights change") {
  constexpr Input many_words = {.vocabulary = 90'000};  // twice what the cache keeps
  for_each_backend([&](Backend& backend) {
    Network network(backend, many_words);
    network.add<Embedding>({.width = 2});
    network.add<Lstm>({.hidden = 48, .bidirectional = true});
    for (const int seed : {1, 2}) {
      network.parameters().initialise(seed);
      for (const int count : {3, 20, 3}) {
        Random same_start(5);
        const RandomExamples examples(same_start, many_words, std::vector(count, 8));
        const std::vector<float> predicted = forward(network, examples, {});
        CHECK_LT(largest_error(predicted, forward(network, examples, training)), 1e-7);
      }
    }
  });
}

void check_dropout(Index width, const std::vector<int>& lengths) {
  Random random(5);
  RandomExamples examples(random, {.features = width}, lengths);
  std::ranges::fill(examples.features, 3);
  // The first example's first eight values, from the generator itself.
  const maths::FourWords first_draw = maths::philox({{0, 0, 0, training.step}}, training.seed, 0);
  std::vector<float> first_mask;
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.features = width});
    network.add<Dropout>({.rate = 0.25F});
    CHECK((forward(network, examples, {}) == examples.features));

    const std::vector<float> y = forward(network, examples, training);
    const auto dropped = std::ranges::count(y, 0.0F);
    CHECK_EQ(dropped + std::ranges::count(y, 4.0F), std::ssize(y));
    CHECK_LT(std::abs(dropped - 2525), 4 * 44);  // four standard deviations
    for (int at = 0; at < 8; ++at) {
      CHECK_EQ(y[at] == 0, (first_draw.word[at / 2] >> at % 2 * 16 & 0xFFFF) < 0x4000);
    }
    if (first_mask.empty()) first_mask = y;
    CHECK((y == first_mask));
    CHECK((y != forward(network, examples, {.training = true, .seed = 3, .step = 5})));

    network.load(examples, std::array{2});
    CHECK(std::ranges::equal(download(backend, network.forward(training)),
                             std::span(y).subspan(lengths[0] * width)));
  });
}

TEST_CASE("dropout removes its share, keeps the mean, and masks an example the same in any batch") {
  check_dropout(101, {40, 0, 60});
  check_dropout(5, {1001, 0, 1019});
}

TEST_CASE("recurrent dropout hides or doubles the state for a whole sequence, in training only") {
  Random random(1);
  RandomExamples examples(random, {.features = 1}, std::vector(40, 3));
  std::ranges::fill(examples.features, 1);
  for_each_backend([&](Backend& backend) {
    const auto outputs = [&](float rate, float recurrent_weight, Pass pass) {
      Network network(backend, {.features = 1});
      network.add<Lstm>({.hidden = 1, .recurrent_dropout = rate});
      network.parameters().initialise(1);
      network.parameters()["lstm1.recurrent_weights"].change().upload(
          std::vector(4, recurrent_weight));
      return forward(network, examples, pass);
    };
    const std::vector<float> y = outputs(0.5F, 1, training);
    const auto hidden = std::ranges::count(y, outputs(0, 0, training).front());
    CHECK_EQ(hidden + std::ranges::count(y, outputs(0, 2, training).front()), 40);
    CHECK((hidden > 8 && hidden < 32));
    CHECK((outputs(0.5F, 1, {}) == outputs(0, 1, {})));
  });
}

TEST_CASE("the projection cache does not confuse the tokens of two lexicons") {
  Random random(1);
  const RandomExamples examples(random, {.vocabulary = 1}, {2});
  for_each_backend([&](Backend& backend) {
    Network network(backend, {.vocabulary = 2});
    network.add<Embedding>({.width = 2});
    network.add<Lstm>({.hidden = 2});
    network.parameters().initialise(1);
    for (const int piece : {0, 1}) {
      Lexicon lexicon;
      lexicon.add(std::array{piece});
      network.load(Examples{examples.offsets, examples.tokens, {}, {}, &lexicon}, examples.all);
      const std::vector<float> predicted = download(backend, network.forward());
      CHECK_LT(largest_error(predicted, download(backend, network.forward(training))), 1e-7);
    }
  });
}

}  // namespace
}  // namespace gatework::test
