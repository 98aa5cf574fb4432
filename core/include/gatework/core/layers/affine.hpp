// y = x W + b and its gradients: all of a dense layer, and the first part of an LSTM.
#pragma once

#include "gatework/core/parameters.hpp"

namespace gatework {

struct Affine {
  Backend& backend;
  Parameter& weights;  // W [inputs x outputs]
  Parameter& bias;     // b [1 x outputs]

  [[nodiscard]] Index outputs() const { return bias.size(); }

  void forward(ConstMatrix x, Matrix y) const {
    backend.project(x, weights.weights(), bias.values().view().data, y);
  }

  //   dW += x^T dy      db += the sum of dy's rows      dx = dy W^T
  void backward(ConstMatrix x, ConstMatrix dy, Matrix dx) const {
    backend.add_gradients(x, dy, weights.gradient().view(), bias.gradient().view().data);
    if (dx.data != nullptr) backend.project_back(dy, weights.weights(), dx);
  }
};

}  // namespace gatework
