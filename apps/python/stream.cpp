// A step is so short that it keeps the interpreter's lock, which also keeps two threads apart.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "bindings.hpp"

namespace gatework::python {
namespace {

std::span<const float> finite_values(const Given<float>& array, const char* what) {
  const std::span values(array.data(), array.size());
  if (std::ranges::all_of(values, [](float any) { return std::isfinite(any); })) return values;
  throw Error(fmt::format("{} holds NaN or infinity; the stream is as it was", what));
}

nb::object array_of(std::span<const float> values) {
  return to_array(std::vector(std::from_range, values), {std::ssize(values)});
}

nb::object answer_of(const BoundStream& bound, std::span<const float> output) {
  if (!bound.to_probabilities) return array_of(output);
  const Votes logits = {1, std::ssize(output), std::vector(std::from_range, output)};
  return array_of(bound.to_probabilities->probabilities(logits));
}

void set_state(BoundStream& bound, const Given<float>& state) {
  const std::span<float> own = bound.stream.state();
  if (state.ndim() != 1 || state.size() != own.size()) {
    throw Error(fmt::format("this stream's state has the shape ({},)", own.size()));
  }
  std::ranges::copy(finite_values(state, "the state"), own.begin());
}

}  // namespace

Stream StreamSource::make(const Network& network) {
  if (!unused_ || version_ != network.parameters().version()) unused_.emplace(network);
  version_ = network.parameters().version();
  return *unused_;
}

void bind_stream(nb::module_& module) {
  nb::class_<BoundStream>(module, "Stream")
      .def("step",
           [](BoundStream& bound, const Given<float>& x) {
             return answer_of(bound, bound.stream.step(finite_values(x, "the step")));
           })
      .def("step_by_token",
           [](BoundStream& bound, std::int32_t token) {
             return answer_of(bound, bound.stream.step(token));
           })
      .def("state", [](BoundStream& bound) { return array_of(bound.stream.state()); })
      .def("set_state", set_state)
      .def("reset", [](BoundStream& bound) { bound.stream.reset(); })
      .def("copy", [](const BoundStream& bound) { return bound; });
}

}  // namespace gatework::python
