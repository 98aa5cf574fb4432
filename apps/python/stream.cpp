// A step is so short that it keeps the interpreter's lock, which also keeps two threads apart.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "bindings.hpp"
#include "gatework/kernels/maths/cross_entropy.hpp"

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
  if (!bound.gives_probabilities) return array_of(output);
  const maths::Softmax softmax(output.data(), std::ssize(output));
  std::vector<float> probabilities(softmax.classes());
  for (Index k = 0; k < softmax.classes(); ++k) probabilities[k] = softmax.probability(k);
  return array_of(probabilities);
}

void set_state(BoundStream& bound, const Given<float>& state) {
  const std::span<float> own = bound.stream.state();
  if (state.ndim() != 1 || state.size() != own.size()) {
    throw Error(fmt::format("this stream's state has the shape ({},)", own.size()));
  }
  std::ranges::copy(finite_values(state, "the state"), own.begin());
}

}  // namespace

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
