// Sequences for a network to read, in the host's memory.
#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include "gatework/core/lexicon.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework {

// What a network reads at each position: a token, or a vector of numbers. Set one of the two.
struct Input {
  Index vocabulary = 0;  // tokens are below this. Prediction is faster if frequent ones are low
  Index features = 0;
  // The tokens have weights and no order, and their embedding is one weighted sum for each example.
  bool bag = false;
};

// The label of a step that is read, but neither learnt from nor scored.
constexpr std::int32_t no_label = -100;

class Digest;

// Makes an example's numbers when a batch asks for them, so that windows which overlap are never
// all stored.
class ExampleMaker {
 public:
  struct Room {
    std::span<float> features;
    std::span<float> targets;
    std::span<float> weights;  // of each target's error in the loss; 0 leaves one out
  };

  virtual ~ExampleMaker() = default;
  // For each example.
  [[nodiscard]] virtual Index targets() const = 0;
  // Fills all of the room, with finite numbers. Several threads call it at once, and it must not
  // throw.
  virtual void make(std::int32_t example, Room room) const = 0;
  // Adds all that the examples depend on, by which a checkpoint knows its data.
  virtual void add_to(Digest& digest) const = 0;
};

// A view of sequences laid end to end, with no padding. An empty sequence is legal.
struct Examples {
  std::span<const std::int64_t> offsets;  // example e is positions offsets[e] to offsets[e + 1]
  std::span<const std::int32_t> tokens;   // one for each position
  std::span<const float> features;        // or Input::features for each
  std::span<const std::int32_t> labels;   // a class for each example; not needed to predict
  // If there is one, tokens are its entries, and it is their pieces that Input::vocabulary counts.
  const Lexicon* lexicon = nullptr;
  // In place of labels: for each example, the numbers that the network should give.
  std::span<const float> targets;
  // There is a label, or a row of targets, for each position and not for each example.
  bool per_step = false;
  std::span<const float> weights;       // in a bag, one for each token
  const ExampleMaker* maker = nullptr;  // in place of `features` and `targets`

  [[nodiscard]] Index size() const { return offsets.empty() ? 0 : std::ssize(offsets) - 1; }
  // An example's rows of labels or targets, and those of them all.
  [[nodiscard]] Range answers(Index example) const {
    return per_step ? Range{offsets[example], offsets[example + 1]} : Range{example, example + 1};
  }
  [[nodiscard]] Index answer_count() const { return size() == 0 ? 0 : answers(size() - 1).end; }
  [[nodiscard]] Index length(Index example) const {
    return offsets[example + 1] - offsets[example];
  }
  // Without a lexicon, a token is its own one piece.
  [[nodiscard]] std::span<const std::int32_t> pieces_at(Index position) const {
    return lexicon == nullptr ? tokens.subspan(position, 1) : lexicon->pieces(tokens[position]);
  }
};

// A view of the same examples for each of a network's inputs. The first one has the labels.
class Dataset {
 public:
  Dataset() = default;
  Dataset(const Examples& only) : inputs_(&only, 1) {}
  Dataset(const std::vector<Examples>& inputs) : inputs_(inputs) {}

  [[nodiscard]] std::span<const Examples> inputs() const { return inputs_; }
  [[nodiscard]] Index size() const { return inputs_.empty() ? 0 : inputs_.front().size(); }
  [[nodiscard]] std::span<const std::int32_t> labels() const { return inputs_.front().labels; }

 private:
  std::span<const Examples> inputs_;
};

// Throws, naming the first feature or target that is NaN or infinite. `noun` is as in "training
// example".
void require_finite_numbers(const Examples& examples, Input input, std::string_view noun);

// From 0 up to but not including `count`.
inline std::vector<std::int32_t> numbers_below(Index count) {
  return std::views::iota(0, static_cast<std::int32_t>(count)) | std::ranges::to<std::vector>();
}

}  // namespace gatework
