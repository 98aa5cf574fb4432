// Choosing a device, and making sure that it computes what the CPU does.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "gatework/kernels/devices.hpp"

namespace gatework {

// A back end on `device`, or with none named, on a GPU if there is one to use. A GPU first trains
// on a tiny batch beside the CPU, and this throws if their results differ.
std::unique_ptr<Backend> open_backend(std::optional<Device> device, BackendSettings settings = {});

// Throws unless `found`, from a back end with these settings, is `expected` within rounding.
void require_agreement(std::span<const float> found, std::span<const float> expected,
                       const BackendSettings& settings, std::string_view what);

}  // namespace gatework
