// From a row for each distinct token to a row for each position. A network adds it by itself,
// before the first layer that needs it.
#pragma once

#include "gatework/core/layer.hpp"

namespace gatework {

class Spread final : public Layer {
 public:
  static constexpr std::string_view kind = "spread";
  static constexpr bool reads_token_rows = true;
  struct Settings {};

  Spread(const Site& site, Settings /*settings*/)
      : backend_(site.backend()), width_(site.input.width) {}

  [[nodiscard]] Shape output() const override { return {Rows::positions, width_}; }
  [[nodiscard]] std::string describe() const override { return "tokens to positions"; }

  void forward(const Forward& at) override {
    backend_.gather_rows(at.x, at.batch.token_rows().device, at.y);
  }
  // A value that was used in several places collects the gradient from all of them.
  void backward(const Backward& at) override {
    backend_.sum_row_groups(at.dy, at.batch.positions_by_token(), at.dx);
  }

 private:
  Backend& backend_;
  Index width_;
};

}  // namespace gatework
