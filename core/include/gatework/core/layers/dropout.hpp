// In training, zeroes a random share of the values and scales up the rest to keep their mean.
#pragma once

#include "gatework/core/layer.hpp"

namespace gatework {

class Dropout final : public Layer {
 public:
  static constexpr std::string_view kind = "dropout";
  struct Settings {
    float rate = 0;
  };

  Dropout(const Site& site, Settings settings);

  [[nodiscard]] Shape output() const override { return shape_; }
  [[nodiscard]] std::string describe() const override;
  void forward(const Forward& at) override;
  void backward(const Backward& at) override;

 private:
  [[nodiscard]] DropoutMask mask(const Batch& batch, Pass pass) const;

  Backend& backend_;
  Shape shape_;
  std::uint32_t number_;
  float rate_;
};

}  // namespace gatework
