// Layers that reduce each sequence to one vector: Mean and Maximum. An empty one gives zeros.
#pragma once

#include "gatework/core/layer.hpp"

namespace gatework {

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

 private:
  Backend& backend_;
  Index width_;
};

using Mean = Pool<Summary::mean>;
using Maximum = Pool<Summary::maximum>;

}  // namespace gatework
