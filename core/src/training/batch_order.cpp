// The order in which an epoch meets its examples.

#include <algorithm>
#include <ranges>

#include "gatework/core/random.hpp"
#include "gatework/core/trainer.hpp"

namespace gatework {

std::vector<std::int32_t> draw_batches(const Network& network, Dataset examples,
                                       const TrainingSettings& settings, int epoch) {
  if (settings.batch_order) {
    std::vector<std::int32_t> own = settings.batch_order(epoch);
    std::vector<std::int32_t> sorted = own;
    std::ranges::sort(sorted);
    if (std::ranges::equal(sorted, std::views::iota(Index{0}, examples.size()))) return own;
    throw Error("batch_order must give every example's number once");
  }
  Random random(settings.seed, Random::Use::batches, epoch);
  std::vector<std::int32_t> order = numbers_below(examples.size());
  random.shuffle(order);
  if (settings.length_pool <= 1) return order;

  // A smaller last batch stays as it was drawn, or every epoch would end on the longest examples.
  const Index size = settings.batch_size;
  const Index batches = examples.size() / size;
  std::vector<std::int32_t> sorted = order;
  const auto length = [&](std::int32_t example) { return network.length_of(examples, example); };
  for (Index first = 0; first < batches; first += settings.length_pool) {
    const Index count = std::min<Index>(settings.length_pool, batches - first);
    std::ranges::stable_sort(std::span(sorted).subspan(first * size, count * size), {}, length);
  }

  // The batches are shuffled in turn, so that the lengths do not rise through each pool.
  std::vector<std::int32_t> turns = numbers_below(batches);
  random.shuffle(turns);
  auto next = order.begin();
  for (const Index batch : turns) next = std::copy_n(sorted.begin() + batch * size, size, next);
  return order;
}

}  // namespace gatework
