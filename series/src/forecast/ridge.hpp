// A ridge regression from a centred window to its horizon. It is a network of one dense layer,
// whose weights are solved for and not trained.
#pragma once

#include "forecast/windows.hpp"

namespace gatework {

// Its weights are zero.
std::unique_ptr<Network> build_ridge(const ForecastRules& rules, Index features, Backend& backend);

// The validation windows, if there are any, choose the penalty.
void fit_ridge(Network& ridge, const ForecastData& data, std::span<const Window> validation);

}  // namespace gatework
