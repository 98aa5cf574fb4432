// What a network's LSTMs computed, read from the tape that their kernels wrote.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "gatework/core/network.hpp"

namespace gatework {

constexpr std::array<const char*, 6> quantity_names = {"i", "f", "g", "o", "c", "h"};

// One direction of one layer.
struct LstmRecord {
  enum Quantity : std::uint8_t { i, f, g, o, c, h };

  std::string name;
  bool is_backward = false;
  Index input = 0;  // of the network: the one whose positions these are
  Index hidden = 0;
  std::array<std::vector<float>, 6> values;  // each [positions x hidden], in the text's order

  // These are about a score: some weighted sum of the network's outputs.
  // For each position, the norm of its gradient at the gates' inputs.
  std::vector<float> gradient;
  // For each unit, the layer's output times that gradient: to first order, what it adds.
  std::vector<float> effect;

  [[nodiscard]] Index positions() const { return std::ssize(values[h]) / hidden; }
  [[nodiscard]] const char* direction() const { return is_backward ? "backward" : "forward"; }
};

// Runs the current batch. Given a weight for each value of the output, it runs back as well.
std::vector<LstmRecord> record_lstms(Network& network, std::span<const float> score = {});

// A unit's statistics over any number of positions.
class UnitStatistics {
 public:
  // `units` has one for each of the record's.
  static void add(const LstmRecord& record, std::span<UnitStatistics> units);

  // Of the positions at which one of the four gates is within 5% of the low or the high end of its
  // range, where its slope is under a fifth of the steepest.
  [[nodiscard]] double share_low(int gate) const { return share(low_[gate]); }
  [[nodiscard]] double share_high(int gate) const { return share(high_[gate]); }
  // The steps in which its cell fades to 1/e, at the geometric mean of its forget gate.
  [[nodiscard]] double memory_length() const;
  // Its h has moved by less than 0.01 in all.
  [[nodiscard]] bool is_dead() const { return highest_ - lowest_ < 0.01F; }

 private:
  [[nodiscard]] double share(Index count) const { return 1.0 * count / std::max<Index>(count_, 1); }

  Index count_ = 0;
  std::array<Index, 4> low_ = {};
  std::array<Index, 4> high_ = {};
  double log_kept_ = 0;
  double kept_ = 1;  // the product of the forget gates that `log_kept_` does not have yet
  float lowest_ = 1;
  float highest_ = -1;
};

}  // namespace gatework
