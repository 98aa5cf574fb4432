// The logits of one or more voters, and the weights by which they make one answer.
#pragma once

#include <span>
#include <vector>

#include "gatework/core/safetensors.hpp"

namespace gatework {

// Means over `examples`, which with answers for each step are positions.
struct Score {
  Index examples = 0;
  double loss = 0;
  double accuracy = 0;
};

// The number of classes that this many logits tell apart, and the reverse.
constexpr Index classes_of(Index logits) { return logits == 1 ? 2 : logits; }
constexpr Index logits_for(Index classes) { return classes == 2 ? 1 : classes; }

// Throws unless each example has a label among the classes, and all or none of those have a weight.
void check_labels(std::span<const std::int32_t> labels, Index examples, Index classes,
                  Index class_weights, bool allows_no_label = false);

// The answers that some examples should get.
struct Truth {
  std::span<const std::int32_t> labels;
  std::span<const float> class_weights;  // none means 1
};

struct Votes {
  Index voters = 1;
  Index columns = 1;          // each voter's logits
  std::vector<float> logits;  // [examples x voters x columns]

  [[nodiscard]] Index examples() const { return std::ssize(logits) / (voters * columns); }
};

// A weight for each voter: the branches of a network, a classic learner, or the models of a blend.
// An answer is the softmax of the weighted sum of their logits. A lone voter's weight is the
// inverse of its temperature.
class Calibration {
 public:
  Calibration() = default;
  // Throws unless each is finite and above 0.
  explicit Calibration(std::vector<float> weights);
  static Calibration even(Index voters) { return Calibration(std::vector(voters, 1.0F / voters)); }
  static Calibration read(const SafetensorsFile& file, const std::string& name, Index voters);
  void write(SafetensorsWriter& writer, const std::string& name) const {
    writer.add_array(name, {voters()}, weights_);
  }

  [[nodiscard]] const std::vector<float>& weights() const { return weights_; }
  [[nodiscard]] Index voters() const { return std::ssize(weights_); }

  // The weighted sum, as one voter.
  [[nodiscard]] Votes combine(const Votes& votes) const;
  // [examples x classes]
  [[nodiscard]] std::vector<float> probabilities(const Votes& votes) const;
  [[nodiscard]] Score score(const Votes& votes, Truth truth) const;
  // The weights with the least loss, drawn toward these as if by a few more examples. That keeps
  // them above 0, and finite when no example is wrong.
  [[nodiscard]] Calibration fitted(const Votes& votes, Truth truth) const;
  // [voters*columns x classes], which takes a row of votes to a logit for each class.
  [[nodiscard]] std::vector<float> matrix(Index columns) const;

 private:
  std::vector<float> weights_ = {1};
};

}  // namespace gatework
