// The layers of a pretrained encoder such as BERT, which run only forward. In a network they come
// after an Embedding, and pooling and dense layers may follow. Nothing is padded.
#pragma once

#include "gatework/core/layer_spec.hpp"
#include "gatework/core/layers/affine.hpp"
#include "gatework/core/layers/layer_norm.hpp"

namespace gatework {

class ForwardOnlyLayer : public Layer {
 public:
  static constexpr bool suits_recipes = false;

  void backward(const Backward& /*at*/) final {
    throw Error("a pretrained encoder's layers run only forward");
  }
};

// y[t] = norm(x[t] + table[t]), at step t of a sequence.
class PositionEmbedding final : public ForwardOnlyLayer {
 public:
  static constexpr std::string_view kind = "position_embedding";
  struct Settings {
    int longest = 0;  // sequence
    float epsilon = 0;

    std::vector<Key> keys() { return {size_key("longest", longest), {"epsilon", &epsilon, 0, 1}}; }
  };

  PositionEmbedding(const Site& site, Settings settings);

  [[nodiscard]] Shape output() const override {
    return {Rows::positions, table.values().columns()};
  }
  void forward(const Forward& at) override;

  Parameter& table;  // [longest x width]
  ResidualNorm norm;

 private:
  std::vector<Copy> copies_;
};

//   a = norm(x + mix(attention(x)))      y = norm(a + narrow(gelu(widen(a))))
class TransformerBlock final : public ForwardOnlyLayer {
 public:
  static constexpr std::string_view kind = "transformer_block";
  struct Settings {
    int heads = 1;
    int inner_width = 0;
    float epsilon = 0;
    bool first_only = false;  // the output is of each sequence's first position alone

    std::vector<Key> keys() {
      return {size_key("heads", heads),
              size_key("inner_width", inner_width),
              {"epsilon", &epsilon, 0, 1},
              {"first_only", &first_only}};
    }
  };

  TransformerBlock(const Site& site, Settings settings);

  [[nodiscard]] Shape output() const override;
  [[nodiscard]] bool reads_ahead() const override { return true; }
  [[nodiscard]] Index batch_positions() const override;
  void forward(const Forward& at) override;

  Affine query, key, value, mix, widen, narrow;
  ResidualNorm attention_norm, output_norm;

 private:
  Backend& backend_;
  Scratch& scratch_;
  Settings settings_;
};

// y = x / |x|, for each row.
class UnitLength final : public ForwardOnlyLayer {
 public:
  static constexpr std::string_view kind = "unit_length";
  struct Settings {};

  UnitLength(const Site& site, Settings /*settings*/)
      : backend_(site.backend()), shape_(site.input) {}

  [[nodiscard]] Shape output() const override { return shape_; }
  void forward(const Forward& at) override;

 private:
  Backend& backend_;
  Shape shape_;
};

inline const LayerRegistration position_registration(LayerSpec::of<PositionEmbedding>());
inline const LayerRegistration block_registration(LayerSpec::of<TransformerBlock>());
inline const LayerRegistration unit_length_registration(LayerSpec::of<UnitLength>());

}  // namespace gatework
