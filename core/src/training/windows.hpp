// Examples cut into the runs of steps that training takes at a time. Unless backpropagation through
// time is truncated, each example is one such window.
#pragma once

#include <algorithm>
#include <vector>

#include "gatework/core/network.hpp"

namespace gatework {

class Windows {
 public:
  // Since examples lie end to end, their windows are only more offsets into the same data.
  Windows(const Network& network, Dataset examples, Index truncation)
      : inputs_(std::from_range, examples.inputs()), truncation_(truncation) {
    if (truncation == 0) return;
    check(network);
    Examples& cut = inputs_[0];
    whole_ = cut;
    for (Index example = 0; example < whole_.size(); ++example) {
      first_.push_back(std::ssize(offsets_));
      for (Index step = 0; step < whole_.length(example); step += truncation) {
        offsets_.push_back(whole_.offsets[example] + step);
      }
    }
    offsets_.push_back(whole_.offsets.back());
    cut.offsets = offsets_;
  }
  Windows(const Windows&) = delete;
  Windows& operator=(const Windows&) = delete;

  [[nodiscard]] Dataset all() const { return inputs_; }
  [[nodiscard]] bool carry_state() const { return truncation_ > 0; }

  // The updates that a batch takes, which is at least one.
  [[nodiscard]] Index turns(std::span<const std::int32_t> batch) const {
    Index most = 1;
    for (const std::int32_t example : batch) most = std::max(most, count(example));
    return most;
  }

  // Those that still have a window at any turn then come first.
  void put_longest_first(std::vector<std::int32_t>& batch) const {
    if (!carry_state()) return;
    std::ranges::stable_sort(batch, std::greater(), [this](Index any) { return count(any); });
  }

  // The window at one turn of each example that has one.
  void list(std::span<const std::int32_t> batch, Index turn, std::vector<std::int32_t>& to) const {
    to.clear();
    for (const std::int32_t example : batch) {
      if (turn < count(example)) to.push_back(carry_state() ? first_[example] + turn : example);
    }
  }

 private:
  [[nodiscard]] Index count(Index example) const {
    return carry_state() ? divide_up(whole_.length(example), truncation_) : 1;
  }

  void check(const Network& network) const {
    if (!inputs_[0].per_step || !network.reads_one_sequence()) {
      throw Error("truncation needs one input, with an answer at every step");
    }
    for (const LayerSummary& layer : network.summary()) {
      if (layer.layer == nullptr || !layer.layer->reads_ahead()) continue;
      throw Error("truncation needs layers that read in one direction, and " + layer.name +
                  " reads later steps too");
    }
  }

  std::vector<Examples> inputs_;
  Index truncation_;
  Examples whole_;
  std::vector<std::int64_t> offsets_;
  std::vector<std::int32_t> first_;  // each example's first window
};

}  // namespace gatework
