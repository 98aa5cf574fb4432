// In training, zeroes a random share of the values and scales up the rest to keep their mean.
#pragma once

#include "gatework/core/layer.hpp"

namespace gatework {

class Dropout : public Layer {
 public:
  static constexpr std::string_view kind = "dropout";
  struct Settings {
    float rate = 0;
  };

  Dropout(const Site& site, Settings settings);

  [[nodiscard]] Shape output() const override { return shape_; }
  [[nodiscard]] std::string describe() const override;
  void forward(const Forward& at) override { apply(at.batch, at.pass, at.x, at.y); }
  void backward(const Backward& at) override { apply(at.batch, at.pass, at.dy, at.dx); }

 private:
  void apply(const Batch& batch, Pass pass, ConstMatrix from, Matrix to);

  Backend& backend_;
  Shape shape_;
  std::uint32_t number_;
  float rate_;
};

// Draws one mask for each distinct token of a step, not one for each position. A value then still
// depends on the token alone, and an LSTM after it keeps the saving that comes from that.
class FeatureDropout final : public Dropout {
 public:
  static constexpr std::string_view kind = "feature_dropout";
  static constexpr bool reads_token_rows = true;

  FeatureDropout(const Site& site, Settings settings);
};

}  // namespace gatework
