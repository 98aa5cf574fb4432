// gatework._native, which the package's Python files wrap. _native.pyi gives its signatures.
#include <atomic>

#include <fmt/core.h>
#include <nanobind/stl/string.h>

#include "bindings.hpp"
#include "gatework/core/device_check.hpp"
#include "gatework/io/printable.hpp"
#include "gatework/kernels/wording.hpp"
#include "report/sentences.hpp"

namespace gatework::python {
namespace {

// The package reads no files of data and keeps no checkpoints, so it has no name for their
// settings.
constexpr std::pair<Setting, std::string_view> argument_names[] = {
    {setting::cpu_device, "device=\"cpu\""},
    {setting::valid_fraction, "valid_fraction"},
    {setting::test_fraction, "test_fraction"},
    {setting::vectors, "vectors="},
    {setting::target, "target"},
    {setting::horizon, "horizon"},
    {setting::window, "window"},
    {setting::time, "time"},
    {setting::group, "group"},
    {setting::features, "features"},
    {setting::any_recipe_change, "a keyword argument"},
    {setting::recipe_change, "the setting"},
    {setting::strip, "text__strip="},
    {setting::encoder, "encoder="},
    {setting::first_token_output, "encoder__output=\"first\""},
    {setting::moved_encoder, "encoder="},
    {setting::explain, "explain()"}};
constexpr Wording as_arguments = {argument_names, "="};

std::mutex fork_gate;  // is held through a fork, so that no call begins
std::atomic<int> calls_in_progress = 0;
thread_local int own_calls = 0;  // a signal's handler may fork from inside one
thread_local const CallInProgress* innermost_call = nullptr;

void wait_for_calls() {
  const nb::gil_scoped_release release;  // which they need, to heed signals
  fork_gate.lock();
  for (int calls = calls_in_progress; calls > own_calls; calls = calls_in_progress) {
    calls_in_progress.wait(calls);
  }
}

void guard_forks() {
  const nb::object reopen = nb::cpp_function([] { fork_gate.unlock(); });
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("before") = nb::cpp_function(wait_for_calls), nb::arg("after_in_parent") = reopen,
      nb::arg("after_in_child") = reopen);
}

// A traceback goes to a terminal, and a message may have a file's name in it.
void raise_printably(const std::exception_ptr& thrown, void* type) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  PyErr_SetString(static_cast<PyObject*>(type), printable_lines(error.what()).c_str());
}

}  // namespace

CallInProgress::CallInProgress(const std::mutex& lock) : lock_(lock), outer_(innermost_call) {
  for (const CallInProgress* call = outer_; call != nullptr; call = call->outer_) {
    if (&call->lock_ != &lock) continue;
    throw Error(
        "this object is in the middle of a call that a signal interrupted; raise an exception in "
        "the handler, and use the object where that is caught");
  }
  const std::scoped_lock gate(fork_gate);
  innermost_call = this;
  ++calls_in_progress;
  ++own_calls;
}

CallInProgress::~CallInProgress() {
  innermost_call = outer_;
  --own_calls;
  --calls_in_progress;
  calls_in_progress.notify_all();
}

void heed_signals() {
  const nb::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

std::unique_ptr<Backend> open_device(const std::string& device, int threads,
                                     std::function<double()> operations) {
  std::optional<Device> chosen;
  for (const Device any : {Device::cpu, Device::cuda}) {
    if (device == name_of(any)) chosen = any;
  }
  const auto warn = [](const std::string& line) {
    const nb::gil_scoped_acquire acquire;
    if (PyErr_WarnEx(PyExc_RuntimeWarning, line.c_str(), 2) != 0) throw nb::python_error();
  };
  if (chosen || device == "auto")
    return open_backend(chosen, {.threads = threads}, {std::move(operations), warn});
  throw Error(fmt::format("device must be auto, cpu or cuda, not {}", excerpt(device)));
}

TrainingObserver training_observer(const std::function<void(std::string)>& say, TaskKind task) {
  return {.on_progress = [](const EpochReport& /*so_far*/) { heed_signals(); },
          .on_epoch =
              [&say, task](const EpochReport& epoch) {
                say(fmt::format("epoch {}  {}", epoch.epoch, report::describe(epoch, task)));
              },
          .on_task = [](std::string_view /*task*/, double /*done*/) { heed_signals(); }};
}

nb::dict to_dict(StateDict&& state) {
  nb::dict arrays;
  for (auto& [name, array] : state)
    arrays[name.c_str()] = to_array(std::move(array.values), array.shape);
  return arrays;
}

nb::list to_python(std::vector<LstmRecord> records) {
  nb::list layers;
  for (LstmRecord& record : records) {
    const Index positions = record.positions();
    const nb::dict layer;
    layer["name"] = record.name;
    layer["direction"] = record.direction();
    for (std::size_t k = 0; k < record.values.size(); ++k) {
      layer[quantities_of(record.cell)[k].name] =
          to_array(std::move(record.values[k]), {positions, record.hidden});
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
  nanobind::register_exception_translator(python::raise_printably, error.ptr());
  module.attr("version") = GATEWORK_VERSION;
  use_wording(&python::as_arguments);
  python::guard_forks();
  python::bind_classifier(module);
  python::bind_forecaster(module);
  python::bind_stream(module);
  python::bind_stack(module);
  python::bind_network(module);
}
