// y = x W + b, for each row.
#pragma once

#include "gatework/core/layer.hpp"
#include "gatework/core/layers/affine.hpp"

namespace gatework {

class Dense final : public Layer {
 public:
  static constexpr std::string_view kind = "dense";
  static constexpr bool reads_token_rows = true;
  struct Settings {
    int units = 0;
  };

  Dense(const Site& site, Settings settings)
      : rows_(site.input.rows),
        affine_{.backend = site.backend(),
                .weights = site.add({.name = "weights",
                                     .rows = site.input.width,
                                     .columns = settings.units,
                                     .initialiser = glorot(site.input.width, settings.units)}),
                .bias = site.add({.name = "bias", .columns = settings.units})} {}

  [[nodiscard]] Shape output() const override { return {rows_, affine_.outputs()}; }
  void forward(const Forward& at) override { affine_.forward(at.x, at.y); }
  void backward(const Backward& at) override { affine_.backward(at.pass, at.x, at.dy, at.dx); }

 private:
  Rows rows_;
  Affine affine_;
};

}  // namespace gatework
