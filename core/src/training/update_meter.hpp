// Measures each layer's gradient and update in some of an epoch's steps, without leaving the
// device.
#pragma once

#include "gatework/core/trainer.hpp"

namespace gatework {

class UpdateMeter {
 public:
  explicit UpdateMeter(const Network& network);

  void measure_step(Adam& adam);
  // Of the steps since the last call.
  std::vector<LayerUpdate> take();

 private:
  struct Watched {
    Parameter* parameter;
    Index layer;
    Tensor change;
    RowList rows;
  };

  void copy_rows(const Watched& watched, Tensor& to);

  Backend& backend_;
  std::vector<std::string> layers_;
  std::vector<Watched> watched_;
  Tensor squares_;  // for each layer, the gradient's and the update's
  Tensor after_;
  Index steps_ = 0;
};

}  // namespace gatework
