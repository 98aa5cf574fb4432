// Layers that apply one function to every value: Sigmoid, Tanh and Relu.
#pragma once

#include "gatework/core/layer.hpp"

namespace gatework {

template <Activation Function>
class Activate final : public Layer {
 public:
  static constexpr std::string_view kind = Function == Activation::sigmoid ? "sigmoid"
                                           : Function == Activation::tanh  ? "tanh"
                                                                           : "relu";
  static constexpr bool reads_token_rows = true;
  struct Settings {};

  Activate(const Site& site, Settings /*settings*/)
      : backend_(site.backend()), shape_(site.input) {}

  [[nodiscard]] Shape output() const override { return shape_; }
  void forward(const Forward& at) override { backend_.activate(Function, at.x, at.y); }
  void backward(const Backward& at) override {
    backend_.activate_back(Function, at.y, at.dy, at.dx);
  }

 private:
  Backend& backend_;
  Shape shape_;
};

using Sigmoid = Activate<Activation::sigmoid>;
using Tanh = Activate<Activation::tanh>;
using Relu = Activate<Activation::relu>;

}  // namespace gatework
