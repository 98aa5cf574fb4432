// In training, zeroes a random share of the values and scales up the rest to keep their mean.
#pragma once

#include "gatework/core/layer_spec.hpp"

namespace gatework {

class Dropout : public Layer {
 public:
  static constexpr std::string_view kind = "dropout";
  struct Settings {
    float rate = 0;

    std::vector<Key> keys() { return {{"rate", &rate, 0, 0.99, true}}; }
  };

  Dropout(const Site& site, Settings settings);

  [[nodiscard]] Shape output() const override { return shape_; }
  [[nodiscard]] std::string describe() const override;
  void forward(const Forward& at) override { apply(at.batch, at.pass, at.x, at.y); }
  void backward(const Backward& at) override { apply(at.batch, at.pass, at.dy, at.dx); }
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override { return at.x; }
  [[nodiscard]] std::optional<Range> to_stream(StreamPlan& /*plan*/, Range x) const override {
    return x;
  }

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

inline const LayerRegistration dropout_registration(LayerSpec::of<Dropout>());
inline const LayerRegistration feature_dropout_registration(LayerSpec::of<FeatureDropout>());

}  // namespace gatework
