// What a network's recurrent layers computed, read from the tape that their kernels wrote.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "gatework/core/network.hpp"

namespace gatework {

// A value that a cell works out for each unit at each step.
struct Quantity {
  const char* name;
  const char* meaning;
  bool is_share = false;  // it lies between 0 and 1
};

// The cell's gates come first, and h last. A plain RNN's one gate is its h.
std::span<const Quantity> quantities_of(Cell cell);
std::span<const Quantity> gates_of(Cell cell);

// One direction of one layer.
struct LstmRecord {
  // The places of an LSTM's `values`.
  enum Place : std::uint8_t { i, f, g, o, c, h };

  std::string name;
  bool is_backward = false;
  Index input = 0;  // of the network: the one whose positions these are
  Index hidden = 0;
  Cell cell = Cell::lstm;
  // For each of the cell's quantities, [positions x hidden] in the text's order.
  std::vector<std::vector<float>> values;
  std::vector<float> self_weights;  // of a plain RNN: the diagonal of U

  // These are about a score: some weighted sum of the network's outputs.
  // For each position, the norm of its gradient at the gates' inputs.
  std::vector<float> gradient;
  // For each unit, the layer's output times that gradient: to first order, what it adds.
  std::vector<float> effect;

  [[nodiscard]] Index positions() const { return std::ssize(values.back()) / hidden; }
  [[nodiscard]] const char* direction() const { return is_backward ? "backward" : "forward"; }
};

// Runs the current batch. Given a weight for each value of the output, it runs back as well.
std::vector<LstmRecord> record_lstms(Network& network, std::span<const float> score = {});

// A unit's statistics over any number of positions.
class UnitStatistics {
 public:
  // `units` has one for each of the record's.
  static void add(const LstmRecord& record, std::span<UnitStatistics> units);

  // Of the positions at which one of the gates is within 5% of the low or the high end of its
  // range, where its slope is under a fifth of the steepest.
  [[nodiscard]] double share_low(int gate) const { return share(low_[gate]); }
  [[nodiscard]] double share_high(int gate) const { return share(high_[gate]); }
  // The steps in which its memory fades to 1/e, at the geometric mean of what a step keeps: an
  // LSTM's f, a GRU's z, or for a plain RNN tanh's slope times the unit's weight on itself.
  [[nodiscard]] double memory_length() const;
  // Its h has moved by less than 0.01 in all.
  [[nodiscard]] bool is_dead() const { return highest_ - lowest_ < 0.01F; }

 private:
  [[nodiscard]] double share(Index count) const { return 1.0 * count / std::max<Index>(count_, 1); }

  Index count_ = 0;
  std::array<Index, 4> low_ = {};
  std::array<Index, 4> high_ = {};
  double log_kept_ = 0;
  double kept_ = 1;  // the product of the shares kept that `log_kept_` does not have yet
  float lowest_ = 1;
  float highest_ = -1;
};

}  // namespace gatework
