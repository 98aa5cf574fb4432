// gatework._native, which the package's Python files wrap. _native.pyi gives its signatures.
#include <fmt/core.h>
#include <nanobind/stl/string.h>

#include "bindings.hpp"
#include "gatework/core/device_check.hpp"
#include "gatework/nlp/printable.hpp"

namespace gatework::python {

void heed_signals() {
  const nb::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

std::unique_ptr<Backend> open_device(const std::string& device, int threads) {
  std::optional<Device> chosen;
  for (const Device any : {Device::cpu, Device::cuda}) {
    if (device == name_of(any)) chosen = any;
  }
  if (chosen || device == "auto") return open_backend(chosen, {.threads = threads});
  throw Error(fmt::format("device must be auto, cpu or cuda, not {}", excerpt(device)));
}

nb::list to_python(std::vector<LstmRecord> records) {
  nb::list layers;
  for (LstmRecord& record : records) {
    const Index positions = record.positions();
    const nb::dict layer;
    layer["name"] = record.name;
    layer["direction"] = record.direction();
    for (std::size_t k = 0; k < quantity_names.size(); ++k) {
      layer[quantity_names[k]] = to_array(std::move(record.values[k]), {positions, record.hidden});
    }
    layer["gradient"] = to_array(std::move(record.gradient), {positions});
    layer["effect"] = to_array(std::move(record.effect), {record.hidden});
    layers.append(layer);
  }
  return layers;
}

}  // namespace gatework::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace gatework;
  const nanobind::exception<Error> error(module, "Error", PyExc_ValueError);
  error.attr("__module__") = "gatework";
  module.attr("version") = GATEWORK_VERSION;
  python::bind_classifier(module);
  python::bind_lstm(module);
}
