// A step is so short that it keeps the interpreter's lock, which also keeps two threads apart.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "bindings.hpp"

namespace gatework::python {
namespace {

// The floats of a contiguous array. Python's buffer protocol takes a fraction of the time that
// nanobind's arrays do, which would be most of a step.
class Floats {
 public:
  Floats(nb::handle array, int access) {
    if (PyObject_GetBuffer(array.ptr(), &view_, access) != 0) throw nb::python_error();
  }
  Floats(const Floats&) = delete;
  Floats& operator=(const Floats&) = delete;
  ~Floats() { PyBuffer_Release(&view_); }

  [[nodiscard]] std::span<float> values() const {
    return {static_cast<float*>(view_.buf), view_.len / sizeof(float)};
  }

 private:
  Py_buffer view_;
};

void require_finite(std::span<const float> values, const char* what) {
  if (std::ranges::all_of(values, [](float any) { return std::isfinite(any); })) return;
  throw Error(fmt::format("{} holds NaN or infinity; the stream is as it was", what));
}

void give_answer(const BoundStream& bound, std::span<const float> output, nb::handle y) {
  std::vector<float> probabilities;
  if (bound.to_probabilities) {
    const Votes logits = {1, std::ssize(output), std::vector(std::from_range, output)};
    probabilities = bound.to_probabilities->probabilities(logits);
    output = probabilities;
  }
  const Floats room(y, PyBUF_WRITABLE);
  if (room.values().size() != output.size()) throw Error("the output's array has the wrong size");
  std::ranges::copy(output, room.values().begin());
}

void step(BoundStream& bound, nb::handle x, nb::handle y) {
  const Floats features(x, PyBUF_SIMPLE);
  require_finite(features.values(), "the step");
  give_answer(bound, bound.stream.step(features.values()), y);
}

void step_by_token(BoundStream& bound, std::int32_t token, nb::handle y) {
  give_answer(bound, bound.stream.step(token), y);
}

nb::object state_of(BoundStream& bound) {
  const std::span<const float> state = bound.stream.state();
  return to_array(std::vector(std::from_range, state), {std::ssize(state)});
}

void set_state(BoundStream& bound, const Given<float>& state) {
  const std::span<float> own = bound.stream.state();
  if (state.ndim() != 1 || state.size() != own.size()) {
    throw Error(fmt::format("this stream's state has the shape ({},)", own.size()));
  }
  require_finite({state.data(), state.size()}, "the state");
  std::copy_n(state.data(), own.size(), own.begin());
}

}  // namespace

Stream StreamSource::make(const Network& network) {
  if (!unused_ || version_ != network.parameters().version()) unused_.emplace(network);
  version_ = network.parameters().version();
  return *unused_;
}

void bind_stream(nb::module_& module) {
  nb::class_<BoundStream>(module, "Stream")
      .def("step", step)
      .def("step_by_token", step_by_token)
      .def("state", state_of)
      .def("set_state", set_state)
      .def("reset", [](BoundStream& bound) { bound.stream.reset(); })
      .def("copy", [](const BoundStream& bound) { return bound; });
}

}  // namespace gatework::python
