// Choosing a device, and making sure that it computes what the CPU does.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gatework/kernels/devices.hpp"

namespace gatework {

// What `open_backend` goes by when no device is named.
struct DeviceChoice {
  // Roughly how many floating-point operations the job has that a GPU could do. It is asked only
  // where CUDA is installed. Without it, the job counts as large.
  std::function<double()> operations;
  // Is told why a card was passed over. Without it, that goes to standard error.
  std::function<void(const std::string&)> on_warning;
};

// A back end on `device`. A GPU first runs every kernel on a little data beside the CPU, and this
// throws if it cannot, or if their results differ. With no device named, it takes a GPU only for a
// job that is large enough, and falls back on the CPU with a warning where it would have thrown.
std::unique_ptr<Backend> open_backend(std::optional<Device> device, BackendSettings settings = {},
                                      const DeviceChoice& choice = {});

// Throws unless `found`, from a back end with these settings, is `expected` within rounding.
void require_agreement(std::span<const float> found, std::span<const float> expected,
                       const BackendSettings& settings, std::string_view what);

}  // namespace gatework
