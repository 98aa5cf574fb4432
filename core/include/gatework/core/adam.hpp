// The Adam optimiser. Its update rule is in kernels/maths/adam.hpp.
#pragma once

#include <vector>

#include "gatework/core/parameters.hpp"

namespace gatework {

struct AdamSettings {
  double learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-7;
  // PyTorch's Adam adds epsilon to the root after its bias correction; Keras adds it before.
  bool epsilon_after_correction = false;
  // Keras also moves the embedding rows that a batch did not use, on their momentum. By default
  // those rest, as in PyTorch's SparseAdam, and a step's cost does not grow with the vocabulary.
  bool update_all_rows = false;
  // All gradients together are scaled down to at most this Euclidean norm. 0 turns that off.
  double clip_norm = 0;
  // AdamW: a step also takes learning_rate * weight_decay of each value that it moves.
  double weight_decay = 0;
};

class Adam {
 public:
  // For the parameters that are trainable.
  Adam(Parameters& parameters, AdamSettings settings);

  // Applies the gradients and clears them. If one is NaN or infinite, it only clears them, and
  // throws.
  void step();
  // The same without that check, which waits for the device: for a loop that watches its loss.
  void step_unchecked();
  // The rows that the next step will move, for each trainable parameter. The lists are on the
  // device, and stay as they are until more rows are touched.
  std::span<const RowList> list_rows();
  void set_learning_rate(double rate) { settings_.learning_rate = rate; }

  // All that it remembers, for a checkpoint to save or to put back.
  [[nodiscard]] std::vector<Tensor*> moments();
  [[nodiscard]] Index steps_taken() const { return steps_; }
  void set_steps_taken(Index steps) { steps_ = steps; }

 private:
  struct Moments {
    Parameter* parameter;
    Tensor mean;
    Tensor square;
  };

  [[nodiscard]] AdamCoefficients coefficients(const Parameter& parameter) const;
  void find_squared_norm();
  void update();

  Parameters& parameters_;
  Backend& backend_;
  AdamSettings settings_;
  std::vector<Moments> moments_;
  Tensor squared_norm_;
  // These are kept from step to step, so that one allocates nothing.
  std::vector<RowList> rows_;
  std::vector<std::int32_t> touched_rows_;  // of all the sparse parameters, for one transfer
  Buffer device_rows_;
  std::vector<SomeRows> gradients_;
  std::vector<AdamUpdate> updates_;
  Index steps_ = 0;
};

}  // namespace gatework
