// From a row for each distinct token to a row for each position. A network adds it by itself,
// before the first layer that needs it.
#pragma once

#include "gatework/core/layer_spec.hpp"

namespace gatework {

class Spread final : public Layer {
 public:
  static constexpr std::string_view kind = "spread";
  static constexpr bool reads_token_rows = true;
  static constexpr bool suits_recipes = false;
  struct Settings {};

  Spread(const Site& site, Settings /*settings*/)
      : backend_(site.backend()), width_(site.input.width) {
    if (site.input.rows != Rows::tokens) throw Error(site.name + " needs a row for each token");
  }

  [[nodiscard]] Shape output() const override { return {Rows::positions, width_}; }
  [[nodiscard]] std::string describe() const override { return "tokens to positions"; }

  void forward(const Forward& at) override {
    backend_.gather_rows(at.x, at.batch.token_rows().device, at.y);
  }
  // A value that was used in several places collects the gradient from all of them.
  void backward(const Backward& at) override {
    backend_.sum_row_groups(at.dy, at.batch.positions_by_token(), at.dx);
  }
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override { return at.x; }
  [[nodiscard]] std::optional<Range> to_stream(StreamPlan& /*plan*/, Range x) const override {
    return x;
  }

 private:
  Backend& backend_;
  Index width_;
};

inline const LayerRegistration spread_registration(LayerSpec::of<Spread>());

}  // namespace gatework
