// Layers that apply one function to every value: Sigmoid, Tanh and Relu.
#pragma once

#include <cctype>

#include "gatework/core/layer_spec.hpp"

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
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override {
    std::string operation(kind);
    operation[0] = static_cast<char>(std::toupper(operation[0]));
    return at.graph.node(operation, {at.x});
  }
  [[nodiscard]] std::optional<Range> to_stream(StreamPlan& plan, Range x) const override {
    return plan.add_stage({.operation = StreamStage::Operation::activation,
                           .input = {x},
                           .y = plan.add_scratch(x.size()),
                           .function = Function});
  }

 private:
  Backend& backend_;
  Shape shape_;
};

using Sigmoid = Activate<Activation::sigmoid>;
using Tanh = Activate<Activation::tanh>;
using Relu = Activate<Activation::relu>;

inline const LayerRegistration sigmoid_registration(LayerSpec::of<Sigmoid>());
inline const LayerRegistration tanh_registration(LayerSpec::of<Tanh>());
inline const LayerRegistration relu_registration(LayerSpec::of<Relu>());

}  // namespace gatework
