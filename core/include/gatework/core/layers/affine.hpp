// y = x W + b and its gradients: all of a dense layer, and the first part of a recurrent one.
#pragma once

#include "gatework/core/layer.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {

struct Affine {
  Backend& backend;
  Parameter& weights;  // W [inputs x outputs]
  Parameter& bias;     // b [1 x outputs]

  // Adds the two parameters to a layer, with a prefix on their names.
  static Affine add(const Site& site, Index inputs, Index outputs, const std::string& prefix = "") {
    return {site.backend(),
            site.add({prefix + "weights", inputs, outputs, glorot(inputs, outputs)}),
            site.add({.name = prefix + "bias", .columns = outputs})};
  }

  [[nodiscard]] Index outputs() const { return bias.size(); }

  void forward(ConstMatrix x, Matrix y) const {
    const Zone zone("input projection", product_operations(x.rows, weights.values().view()));
    backend.project(x, weights.weights(), bias.values().view().data, y);
  }

  //   dW += x^T dy      db += the sum of dy's rows      dx = dy W^T
  void backward(Pass pass, ConstMatrix x, ConstMatrix dy, Matrix dx) const {
    const double operations = product_operations(x.rows, weights.values().view());
    if (pass.training) {
      const Zone zone("weight gradients", operations);
      backend.add_gradients(x, dy, weights.gradient().view(), bias.gradient().view().data);
    }
    if (dx.data == nullptr) return;
    const Zone zone("input gradient", operations);
    backend.project_back(dy, weights.weights(), dx);
  }
};

}  // namespace gatework
