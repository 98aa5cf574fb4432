// A whole network in one safetensors file: its inputs, layers, weights, calibration and precision.
// docs/model-file.md describes the format.
#pragma once

#include "gatework/core/network.hpp"

namespace gatework {

// Throws if a layer is not registered or lacks keys, or if the path holds some other kind of file.
// A failure leaves what was at `path` as it was.
void save_network(const Network& network, const std::string& path);
// The Backend must outlive the result.
std::unique_ptr<Network> load_network(const std::string& path, Backend& backend);

}  // namespace gatework
