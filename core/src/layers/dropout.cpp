#include "gatework/core/layers/dropout.hpp"

#include <fmt/core.h>

#include "gatework/kernels/error.hpp"

namespace gatework {

Dropout::Dropout(const Site& site, Settings settings)
    : backend_(site.backend()), shape_(site.input), number_(site.number), rate_(settings.rate) {
  const bool valid = rate_ >= 0 && rate_ < 1;
  if (!valid) {
    throw Error(fmt::format("{} has the rate {}; it must be from 0 to below 1", site.name, rate_));
  }
}

std::string Dropout::describe() const { return fmt::format("rate {}", rate_); }

// The mask is not stored: the backward pass draws the same one again.
DropoutMask Dropout::mask(const Batch& batch, Pass pass) const {
  return {.rate = pass.training ? rate_ : 0,
          .seed = pass.seed,
          .step = pass.step,
          .layer = number_,
          .owner = batch.owners(shape_.rows).device,
          .position = shape_.rows == Rows::positions ? batch.places().device : nullptr};
}

void Dropout::forward(const Forward& at) { backend_.dropout(mask(at.batch, at.pass), at.x, at.y); }

void Dropout::backward(const Backward& at) {
  backend_.dropout(mask(at.batch, at.pass), at.dy, at.dx);
}

}  // namespace gatework
