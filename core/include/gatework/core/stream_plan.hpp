// What all the streams of one network share: its stages, and a copy of its weights on the CPU.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "gatework/core/parameters.hpp"
#include "gatework/kernels/stream_kernels.hpp"

namespace gatework {

// Layers add to it in turn. In a stream's memory the state has the places from 0 up, and all that
// lasts for only one step has those below 0.
class StreamPlan {
 public:
  StreamPlan(Precision precision, const std::string& instruction_set);

  Range add_state(Index width);
  Range add_scratch(Index width);
  // Returns the stage's `y`.
  Range add_stage(const StreamStage& stage);
  // x weights + bias, where `bias` may be null.
  Range add_product(Range x, const Parameter& weights, const Parameter* bias);
  StreamProduct product_for_cell(Range x, const Parameter& weights, Index hidden);
  // A copy that lasts as long as this.
  ConstMatrix keep(const Parameter& parameter);

  StreamKernels kernels;
  std::vector<StreamStage> stages;
  Range places;  // all that are in use
  Range input;   // the features, or a token's row of the table
  Range output;
  ConstMatrix table;  // of the embedding, if there is one

 private:
  [[nodiscard]] Precision precision_of(const Parameter& weights) const;
  [[nodiscard]] Tensor copy_of(const Parameter& parameter) const;
  PackedCopy& new_room() { return packed_.emplace_back(Buffer(*cpu_)); }

  std::unique_ptr<Backend> cpu_;
  Precision precision_;
  std::deque<Tensor> copies_;
  std::deque<PackedCopy> packed_;
};

}  // namespace gatework
