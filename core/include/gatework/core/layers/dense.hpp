// y = x W + b, for each row.
#pragma once

#include "gatework/core/layer_spec.hpp"
#include "gatework/core/layers/affine.hpp"

namespace gatework {

class Dense final : public Layer {
 public:
  static constexpr std::string_view kind = "dense";
  static constexpr bool reads_token_rows = true;
  struct Settings {
    int units = 0;

    std::vector<Key> keys() { return {size_key("units", units)}; }
  };

  Dense(const Site& site, Settings settings)
      : rows_(site.input.rows), affine_(Affine::add(site, site.input.width, settings.units)) {}

  [[nodiscard]] Shape output() const override { return {rows_, affine_.outputs()}; }
  void forward(const Forward& at) override { affine_.forward(at.x, at.y); }
  void backward(const Backward& at) override { affine_.backward(at.pass, at.x, at.dy, at.dx); }
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override {
    const onnx::Name weights = at.graph.tensor(affine_.weights.values());
    const onnx::Name product = at.graph.node("MatMul", {at.x, weights});
    return at.graph.node("Add", {product, at.graph.tensor(affine_.bias.values())});
  }
  [[nodiscard]] std::optional<Range> to_stream(StreamPlan& plan, Range x) const override {
    return plan.add_product(x, affine_.weights, &affine_.bias);
  }

  [[nodiscard]] const Affine& affine() const { return affine_; }

 private:
  Rows rows_;
  Affine affine_;
};

inline const LayerRegistration dense_registration(LayerSpec::of<Dense>());

}  // namespace gatework
