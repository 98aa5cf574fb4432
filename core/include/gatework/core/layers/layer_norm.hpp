// Layer normalisation: each row is standardised by its own mean and variance, then scaled and
// shifted by weights. The equations are in kernels/maths/normalisation.hpp.
#pragma once

#include "gatework/core/layer_spec.hpp"

namespace gatework {

// The forward pass, of x plus any residual.
struct ResidualNorm {
  // Adds the two parameters to a layer, with a prefix on their names.
  ResidualNorm(const Site& site, const std::string& prefix, float its_epsilon);

  void forward(ConstMatrix x, ConstMatrix residual, Matrix y) const;

  Backend& backend;
  Parameter& scale;
  Parameter& shift;
  float epsilon;
};

class LayerNorm final : public Layer {
 public:
  static constexpr std::string_view kind = "layer_norm";
  static constexpr bool reads_token_rows = true;
  struct Settings {
    float epsilon = 1e-5F;

    std::vector<Key> keys() { return {{"epsilon", &epsilon, 1e-12, 1}}; }
  };

  LayerNorm(const Site& site, Settings settings)
      : shape_(site.input), scratch_(site.scratch), norm_(site, "", settings.epsilon) {}

  [[nodiscard]] Shape output() const override { return shape_; }
  void forward(const Forward& at) override { norm_.forward(at.x, {}, at.y); }
  void backward(const Backward& at) override;
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override;
  [[nodiscard]] std::optional<Range> to_stream(StreamPlan& plan, Range x) const override;

 private:
  Shape shape_;
  Scratch& scratch_;
  ResidualNorm norm_;
};

inline const LayerRegistration layer_norm_registration(LayerSpec::of<LayerNorm>());

}  // namespace gatework
