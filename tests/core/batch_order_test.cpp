// The order of an epoch's examples, with and without batches of similar length.

#include <set>

#include <doctest/doctest.h>

#include "gatework/core/trainer.hpp"
#include "gatework/kernels/devices.hpp"
#include "support/networks.hpp"

namespace gatework::test {
namespace {

struct Epochs {
  static constexpr int batch_size = 8;

  Random random{1};
  std::vector<int> lengths = draw_lengths(random, 403, 99);
  RandomExamples examples{random, {.vocabulary = 20}, lengths};
  std::unique_ptr<Backend> backend = make_backend({.threads = 1});
  Network network{*backend, {.vocabulary = 20}};

  std::vector<std::int32_t> order(int pool, int epoch = 1) {
    return draw_batches(network, examples, {.batch_size = batch_size, .length_pool = pool}, epoch);
  }

  // Of each whole batch.
  std::vector<int> longest(const std::vector<std::int32_t>& all) {
    std::vector<int> found(all.size() / batch_size);
    for (std::size_t at = 0; at < found.size() * batch_size; ++at) {
      found[at / batch_size] = std::max(found[at / batch_size], lengths[all[at]]);
    }
    return found;
  }
};

TEST_CASE_FIXTURE(Epochs, "an epoch meets every example once, whatever the pool") {
  for (const int pool : {0, 1, 2, 7, 50, 1'000'000'000}) {
    std::vector<std::int32_t> met = order(pool);
    std::ranges::sort(met);
    CHECK((met == examples.all));
  }
}

TEST_CASE_FIXTURE(Epochs, "without a pool, an epoch is a plain shuffle") {
  std::vector<std::int32_t> shuffled = examples.all;
  Random(1, Random::Use::batches, 3).shuffle(shuffled);
  CHECK((draw_batches(network, examples, {}, 3) == shuffled));
}

// The longest of 8 uniform lengths averages 8/9 of the limit, and their mean is half of it.
TEST_CASE_FIXTURE(Epochs, "a pool gives batches of similar length, in no order, anew each epoch") {
  const auto mean = [](const std::vector<int>& values) {
    return std::reduce(values.begin(), values.end(), 0.0) / values.size();
  };
  CHECK_GT(mean(longest(order(0))), 83);
  const std::vector<int> pooled = longest(order(10));
  CHECK_LT(mean(pooled), mean(lengths) + 8);
  CHECK_FALSE(std::is_sorted(pooled.begin(), pooled.begin() + 10));

  CHECK((order(10) == order(10)));
  std::set<std::set<std::int32_t>> batches;
  for (const int epoch : {1, 2}) {
    const std::vector<std::int32_t> all = order(10, epoch);
    for (auto first = all.begin(); all.end() - first >= batch_size; first += batch_size) {
      batches.emplace(first, first + batch_size);
    }
  }
  CHECK_EQ(batches.size(), 2 * 50);
}

TEST_CASE_FIXTURE(Epochs, "training draws its batches from the pool") {
  build_classifier(network, 4);
  const auto loss = [&](int pool) {
    network.parameters().initialise(1);
    const TrainingSettings settings = {.batch_size = 100, .length_pool = pool};
    return train(network, examples, {}, settings).back().training.loss;
  };
  CHECK_EQ(loss(1), loss(0));
  CHECK_NE(loss(4), loss(0));
}

}  // namespace
}  // namespace gatework::test
