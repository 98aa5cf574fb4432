// Measures each layer's gradient and update in some of an epoch's steps, without leaving the
// device.
#pragma once

#include <cmath>

#include "gatework/core/trainer.hpp"
#include "gatework/kernels/profiler.hpp"

namespace gatework {

class UpdateMeter {
 public:
  explicit UpdateMeter(const Network& network)
      : backend_(network.backend()), squares_(backend_), after_(backend_) {
    for (const LayerSummary& layer : network.summary()) {
      for (Parameter* parameter : layer.parameters) {
        if (!parameter->settings().trainable) continue;
        if (layers_.empty() || layers_.back() != layer.name) layers_.push_back(layer.name);
        watched_.push_back({parameter, std::ssize(layers_) - 1, Tensor(backend_)});
      }
    }
    backend_.zero(squares_.resize(std::ssize(layers_), 2));
  }

  void measure_step(Adam& adam) {
    const Zone zone("history");
    const std::span<const RowList> rows = adam.list_rows();
    for (std::size_t at = 0; at < watched_.size(); ++at) {
      Watched& watched = watched_[at];
      watched.rows = rows[at];
      backend_.add_squares(watched.parameter->gradient().view(), watched.rows,
                           squares_.view().row(watched.layer));
      copy_rows(watched, watched.change);
    }
    adam.step_unchecked();
    for (Watched& watched : watched_) {
      copy_rows(watched, after_);
      backend_.add_scaled(after_.view(), -1, watched.change.view());
      backend_.add_squares(watched.change.view(), {watched.rows.count},
                           squares_.view().row(watched.layer) + 1);
    }
    ++steps_;
  }

  // Of the steps since the last call.
  std::vector<LayerUpdate> take() {
    const std::vector<float> squares = squares_.download();
    std::vector<LayerUpdate> updates;
    updates.reserve(layers_.size());
    for (std::size_t at = 0; at < layers_.size(); ++at) {
      updates.push_back({layers_[at], std::sqrt(squares[2 * at] / steps_),
                         std::sqrt(squares[2 * at + 1] / steps_)});
    }
    backend_.zero(squares_.view());
    steps_ = 0;
    return updates;
  }

 private:
  struct Watched {
    Parameter* parameter;
    Index layer;
    Tensor change;
    RowList rows;
  };

  void copy_rows(const Watched& watched, Tensor& to) {
    const ConstMatrix values = watched.parameter->values().view();
    to.resize(watched.rows.count, values.columns);
    if (watched.rows.rows == nullptr) return backend_.copy(values, to.view());
    backend_.gather_rows(values, watched.rows.rows, to.view());
  }

  Backend& backend_;
  std::vector<std::string> layers_;
  std::vector<Watched> watched_;
  Tensor squares_;  // for each layer, the gradient's and the update's
  Tensor after_;
  Index steps_ = 0;
};

}  // namespace gatework
