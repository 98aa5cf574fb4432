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

FeatureDropout::FeatureDropout(const Site& site, Settings settings) : Dropout(site, settings) {
  if (site.input.rows == Rows::tokens) return;
  throw Error(site.name +
              " works on tokens' vectors, so it must come before any recurrent layer, pooling or "
              "ordinary dropout");
}

std::string Dropout::describe() const { return fmt::format("rate {}", rate_); }

// The mask is not stored: the backward pass draws the same one again.
void Dropout::apply(const Batch& batch, Pass pass, ConstMatrix from, Matrix to) {
  if (!pass.training || rate_ == 0) return backend_.copy(from, to);
  const Batch::List owners = shape_.rows == Rows::tokens ? batch.tokens() : batch.examples();
  backend_.dropout(
      {.rate = rate_,
       .seed = pass.seed,
       .step = pass.step,
       .layer = number_,
       .runs = std::ssize(owners.host),
       .owners = owners.device,
       .offsets = shape_.rows == Rows::positions ? batch.sequences().offsets : nullptr},
      from, to);
}

}  // namespace gatework
