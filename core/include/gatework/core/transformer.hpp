// A transformer encoder as BERT has it, forward only, that gives one vector for each sequence.
// Nothing is padded, and a sequence's vector does not depend on the others.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "gatework/core/examples.hpp"
#include "gatework/core/tensor.hpp"

namespace gatework {

// It never changes once it is built, so threads may share it.
struct TransformerWeights {
  // y = x W + b
  struct Linear {
    // `transposed` is [outputs x inputs], as PyTorch keeps it.
    Linear(Backend& backend, std::span<const float> transposed, std::span<const float> biases);

    void apply(Backend& backend, ConstMatrix x, Tensor& y) const;

    Tensor weights;
    Tensor bias;
    std::unique_ptr<PackedCopy> packed;
  };

  struct Norm {
    Norm(Backend& backend, std::span<const float> scales, std::span<const float> shifts);

    Tensor scale;
    Tensor shift;
  };

  struct Block {
    Linear query, key, value, mix;
    Norm attention_norm;
    Linear widen, narrow;
    Norm output_norm;
  };

  // A step after pooling. With no `linear`, it scales the vector to unit length.
  struct Finish {
    std::optional<Linear> linear;
    std::optional<Activation> activation;
  };

  Index heads = 1;
  float epsilon = 0;
  Tensor tokens;     // [vocabulary x width]
  Tensor positions;  // [longest sequence x width]
  Norm embedding_norm;
  std::vector<Block> blocks;       // at least one
  std::optional<Summary> pooling;  // none takes the first position
  std::vector<Finish> finishes;
  Precision precision = Precision::fp32;  // the Backend's when the Linears were made, and packed

  [[nodiscard]] Index output_width() const;
};

// One thread may use it at a time. The Backend must be of the device and the schedule that the
// weights were made on, and must outlive it.
class Transformer {
 public:
  Transformer(std::shared_ptr<const TransformerWeights> weights, Backend& backend);

  // Fills [examples x output_width]. `on_progress` is told the share of the tokens that are done.
  void encode(const Examples& examples, std::span<float> vectors,
              const std::function<void(double)>& on_progress = {});
  // Of the matrix products that it has done so far.
  [[nodiscard]] double operations() const { return operations_; }

 private:
  void embed(const Examples& examples, Range chosen);
  void run_block(const TransformerWeights::Block& block, bool first_only);
  void finish(Matrix vectors);
  void apply(const TransformerWeights::Linear& linear, const Tensor& x, Tensor& y);
  void normalise(const TransformerWeights::Norm& norm, const Tensor& residual);

  std::shared_ptr<const TransformerWeights> weights_;
  Backend& backend_;
  Attention attention_;
  std::vector<std::int32_t> lists_;
  Buffer device_lists_;
  Tensor x_, queries_, keys_, values_, attended_, wide_, change_;
  double operations_ = 0;
};

}  // namespace gatework
