// Runs a trained network on a sequence that arrives a step at a time.
//
//   Stream stream(network);
//   for (;;) act_on(stream.step(read_sensors()));
#pragma once

#include "gatework/core/network.hpp"

namespace gatework {

// A step runs on the calling thread's CPU, in the network's precision, or for small products in
// fp32. It allocates nothing, takes no lock and wakes no thread. A copy has a state of its own and
// shares the weights, so any number of threads can each run copies.
class Stream {
 public:
  // It takes the weights as they are now, and does not need the network again. Throws if that has
  // several inputs, or a layer that needs later steps or has no `to_stream`.
  explicit Stream(const Network& network, const std::string& instruction_set = {});

  // Each gives the network's output for the sequence so far, which lasts until the next call. Input
  // of the wrong size or kind throws, and changes nothing.
  std::span<const float> step(std::span<const float> features);
  std::span<const float> step(std::int32_t token) { return step_by_pieces({&token, 1}); }
  // For a token of a Lexicon.
  std::span<const float> step_by_pieces(std::span<const std::int32_t> pieces);

  // It may be changed. It is a row of the state that Network::forward takes; and after that, for a
  // mean or a maximum, its value so far and the number of steps.
  [[nodiscard]] std::span<float> state() { return at({0, plan_->places.end}); }
  // Back to the start of a sequence.
  void reset();

 private:
  struct alignas(stream_line * sizeof(float)) Line {
    float values[stream_line];
  };

  [[nodiscard]] std::span<float> at(Range places) {
    float* origin = reinterpret_cast<float*>(memory_.data()) - plan_->places.begin;
    return {origin + places.begin, origin + places.end};
  }
  std::span<const float> run();

  std::shared_ptr<const StreamPlan> plan_;
  std::vector<Line> memory_;
  bool in_reverse_ = false;
};

}  // namespace gatework
