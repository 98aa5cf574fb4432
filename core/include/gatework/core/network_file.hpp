// A whole network in one safetensors file: its inputs, layers, weights, calibration and precision.
// docs/model-file.md describes the format.
#pragma once

#include "gatework/core/network.hpp"

namespace gatework {

// Throws if a layer is not registered or lacks keys, or if the path holds some other kind of file.
// A failure leaves what was at `path` as it was.
// `notes` are the caller's own text, such as the names of the classes.
void save_network(const Network& network, const std::string& path, const std::string& notes = "");
// The Backend must outlive the result.
std::unique_ptr<Network> load_network(const std::string& path, Backend& backend,
                                      std::string* notes = nullptr);

// From and to the JSON in which the file has them.
std::string format_steps(const std::vector<Network::Step>& steps);
std::vector<Network::Step> parse_steps(const std::string& json);

}  // namespace gatework
