// The unit of benchmarking: one recurrent layer on one batch, forward and backward. The layer has
// as many inputs as hidden units, and every output and gradient is computed.
#pragma once

#include <cmath>
#include <vector>

#include "gatework/core/network.hpp"

namespace gatework {

struct LayerShape {
  std::vector<int> lengths;  // of the batch's sequences
  int hidden = 0;
  Cell cell = Cell::lstm;

  bool operator==(const LayerShape&) const = default;
  [[nodiscard]] Index tokens() const;
  [[nodiscard]] Index mean_length() const { return std::llround(1.0 * tokens() / lengths.size()); }
  [[nodiscard]] bool is_ragged() const;
  // Of the three matrix products for each token. The gates' own arithmetic is not counted.
  [[nodiscard]] double operations() const;
};

// Seeded lengths around a mean, skewed as those of news articles are.
std::vector<int> ragged_lengths(int count, int mean);

// The weights and data are the same on every back end.
class LayerTrial {
 public:
  LayerTrial(Backend& backend, const LayerShape& shape);

  // With the batch already on the device. It may still be running when this returns.
  void run();
  // The same, after sending the input to the device and before fetching the output from it.
  void run_with_transfers();
  // Runs it, and returns the output, then the gradients of the input and of each parameter.
  std::vector<std::vector<float>> results();

  // The median of some runs. There is at least one, and more while `budget` seconds allow.
  double seconds(bool with_transfers, double budget);

 private:
  void load();

  Network network_;
  std::vector<std::int64_t> offsets_ = {0};
  std::vector<float> features_;
  std::vector<float> host_output_;
  Tensor d_output_;
  ConstMatrix output_;
  ConstMatrix d_features_;
};

}  // namespace gatework
