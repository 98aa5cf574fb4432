// A second set of values for the trainable parameters: their average, or the best so far.
#pragma once

#include <utility>
#include <vector>

#include "gatework/core/parameters.hpp"

namespace gatework {

class WeightCopy {
 public:
  // One that is not `wanted` holds nothing and does nothing.
  WeightCopy(Parameters& parameters, bool wanted) : backend_(parameters.backend()) {
    for (Parameter& parameter : parameters) {
      if (!wanted || !parameter.settings().trainable) continue;
      const Tensor& values = parameter.values();
      copies_.emplace_back(&parameter, Tensor(backend_, values.rows(), values.columns()));
    }
    take();
  }

  void take() {
    for (auto& [parameter, copy] : copies_) backend_.copy(parameter->values().view(), copy.view());
  }
  // Moves this share of the way to the parameters' values.
  void approach(float share) {
    for (auto& [parameter, copy] : copies_) {
      backend_.blend(parameter->values().view(), share, copy.view());
    }
  }
  void swap_with_parameters() {
    for (auto& [parameter, copy] : copies_) std::swap(parameter->change(), copy);
  }
  void list_tensors(std::vector<Tensor*>& tensors) {
    for (auto& entry : copies_) tensors.push_back(&entry.second);
  }

 private:
  Backend& backend_;
  std::vector<std::pair<Parameter*, Tensor>> copies_;
};

}  // namespace gatework
