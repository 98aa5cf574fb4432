// Layers that reduce each sequence to one vector: Mean and Maximum. An empty one gives zeros.
#pragma once

#include "gatework/core/layer_spec.hpp"

namespace gatework {

onnx::Name pool_in_onnx(Summary summary, const Export& at);

template <Summary Function>
class Pool final : public Layer {
 public:
  static constexpr std::string_view kind = Function == Summary::mean ? "mean" : "maximum";
  struct Settings {};

  Pool(const Site& site, Settings /*settings*/)
      : backend_(site.backend()), width_(site.sequence_input().width) {}

  [[nodiscard]] Shape output() const override { return {Rows::sequences, width_}; }
  void forward(const Forward& at) override {
    backend_.pool({Function, at.batch.sequences().offsets, at.x}, at.y);
  }
  void backward(const Backward& at) override {
    backend_.pool_back({Function, at.batch.sequences().offsets, at.x}, at.y, at.dy, at.dx);
  }
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override {
    return pool_in_onnx(Function, at);
  }

 private:
  Backend& backend_;
  Index width_;
};

using Mean = Pool<Summary::mean>;
using Maximum = Pool<Summary::maximum>;

inline const LayerRegistration mean_registration(LayerSpec::of<Mean>());
inline const LayerRegistration maximum_registration(LayerSpec::of<Maximum>());

}  // namespace gatework
