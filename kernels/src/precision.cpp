#include "gatework/kernels/precision.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "gatework/kernels/backend.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {

std::string_view name_of(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

Precision precision_named(std::string_view name) {
  const auto* found = std::ranges::find(precision_names, name);
  if (found == precision_names.end()) {
    throw Error(fmt::format("precision must be one of {}", fmt::join(precision_names, ", ")));
  }
  return static_cast<Precision>(found - precision_names.begin());
}

Precision Backend::nearest_precision(Precision /*wanted*/) const { return Precision::fp32; }

void Backend::set_precision(Precision precision) {
  precision_ = nearest_precision(precision);
  chosen_precision_ = precision_;
}

Precision Backend::precision_for(Precision preferred) const {
  return chosen_precision_.value_or(nearest_precision(preferred));
}

PrecisionScope::PrecisionScope(Backend& backend, Precision precision)
    : backend_(backend),
      before_(std::exchange(backend.precision_, backend.nearest_precision(precision))) {}

PrecisionScope::~PrecisionScope() { backend_.precision_ = before_; }

}  // namespace gatework
