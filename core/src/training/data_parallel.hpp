// What the trainer does differently as one of several Ranks. Alone, each of these does nothing.
#pragma once

#include <string>

#include "gatework/core/loss.hpp"
#include "gatework/core/network.hpp"
#include "gatework/core/ranks.hpp"

namespace gatework {

class DataParallel {
 public:
  DataParallel(Ranks* ranks, Network& network);

  [[nodiscard]] bool is_alone() const { return ranks_ == nullptr; }
  [[nodiscard]] bool leads() const { return place_.rank == 0; }

  // Throws on every rank unless all have the same text.
  void require_same(const std::string& own, const char* what);
  // The leader's.
  std::string broadcast(const std::string& text);
  void broadcast(Tensor& tensor);

  // This rank's examples of a batch, with about as many tokens as any other's.
  std::span<const std::int32_t> share_of(Dataset examples, std::span<const std::int32_t> batch);
  // Leaves every rank with the sum of all their gradients.
  void sum_gradients();
  // Of all the ranks' examples.
  Score combine(Score own);
  Index sum(Index own);
  // As gatework::predict, with each rank doing a part.
  std::vector<float> predict(Dataset examples);

 private:
  void sum_touched_rows(Parameter& table);

  Ranks* ranks_;
  Ranks::Place place_;
  Network& network_;
  std::vector<std::int32_t> share_;
  std::vector<float> numbers_;
  Tensor rows_;
  Buffer row_list_;
};

}  // namespace gatework
