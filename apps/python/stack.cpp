// What LSTM, GRU and RNN are made of. Sequences come end to end, as [positions x features], with
// their lengths.
#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/core.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "gatework/core/adam.hpp"
#include "gatework/core/lstm_stack.hpp"
#include "report/pages.hpp"

namespace gatework::python {
namespace {

using Arrays = std::map<std::string, Given<float>>;

StateDict from_python(const Arrays& arrays) {
  StateDict state;
  for (const auto& [name, array] : arrays) {
    state[name] = {{array.shape_ptr(), array.shape_ptr() + array.ndim()},
                   {array.data(), array.data() + array.size()}};
  }
  return state;
}

using GivenState = std::optional<Given<float>>;

class Stack {
 public:
  Stack(const std::string& cell, int inputs, int hidden, int layers, bool bidirectional,
        std::uint32_t seed, const std::string& device, int threads, const std::string& precision)
      : backend_(open_device(device, threads)),
        network_(
            build_lstm_stack(*backend_, {inputs, hidden, layers, bidirectional, cell_named(cell)})),
        d_output_(*backend_),
        state_(*backend_) {
    network_->prefer(precision_named(precision));
    network_->parameters().initialise(seed);
  }

  [[nodiscard]] std::string precision() const {
    return std::string(name_of(network_->precision()));
  }

  // `call` is a number above 0 that no other call has, by which `backward` says which it follows.
  // It gives the output and the final state, which is empty unless there is a first one.
  nb::tuple forward(const Given<float>& x, const Given<std::int64_t>& lengths,
                    const GivenState& state, bool training, std::uint64_t call) {
    auto [y, last] = unlocked(mutex_, [&] {
      load(x, {lengths.data(), lengths.size()});
      last_call_ = call;
      const Matrix carried = take_state(state);
      const Pass pass = {.training = training};
      const ConstMatrix output =
          state ? network_->forward_from(carried, pass) : network_->forward(pass);
      return std::pair(download(*backend_, output), download(*backend_, carried));
    });
    return nb::make_tuple(
        to_array(std::move(y), {static_cast<Index>(x.shape(0)), network_->output().width}),
        state_array(std::move(last)));
  }

  nb::tuple backward(const Given<float>& dy, const GivenState& d_state, std::uint64_t call) {
    if (dy.ndim() != 2) throw Error("the gradient must have the shape of the output");
    auto [dx, d_first] = unlocked(mutex_, [&] {
      if (call != last_call_) {
        throw Error(
            "backward() must follow its forward() directly, but inspect() or another thread's "
            "forward() came between them; give each thread that trains its own copy");
      }
      d_output_.resize(dy.shape(0), dy.shape(1));
      d_output_.upload({dy.data(), dy.size()});
      const Matrix carried = take_state(d_state);
      const ConstMatrix d_features = network_->backward(d_output_.view(), carried);
      return std::pair(download(*backend_, d_features), download(*backend_, carried));
    });
    const Index features = network_->batch().input().features;
    return nb::make_tuple(to_array(std::move(dx), {static_cast<Index>(dy.shape(0)), features}),
                          state_array(std::move(d_first)));
  }

  BoundStream stream() {
    return unlocked(mutex_, [&] { return BoundStream{streams_.make(*network_)}; });
  }

  void step(double rate) {
    const bool is_valid = rate > 0 && rate <= std::numeric_limits<float>::max();
    if (!is_valid) throw Error("the learning rate must be a finite number above 0");
    unlocked(mutex_, [&] {
      adam().set_learning_rate(rate);
      adam().step();
    });
  }

  void clear_gradients() {
    unlocked(mutex_, [&] { network_->parameters().clear_gradients(); });
  }

  nb::dict state(bool gradients) {
    return to_dict(unlocked(mutex_, [&] {
      return gradients ? export_lstm_gradients(*network_) : export_lstms(*network_);
    }));
  }

  void set_state(const Arrays& arrays) {
    unlocked(mutex_, [&] {
      const Index before = count_trainable();
      import_lstms(from_python(arrays), *network_);
      if (count_trainable() != before) adam_.reset();
    });
  }

  // All that training remembers besides the weights: Adam's steps, and the `training_tensors`.
  nb::tuple training_state() {
    std::vector<std::vector<float>> values;
    const Index steps = unlocked(mutex_, [&] {
      for (const Tensor* tensor : training_tensors()) values.push_back(tensor->download());
      return adam_ ? adam_->steps_taken() : 0;
    });
    nb::list arrays;
    for (std::vector<float>& own : values) {
      const Index size = std::ssize(own);
      arrays.append(to_array(std::move(own), {size}));
    }
    return nb::make_tuple(steps, arrays);
  }

  void set_training_state(Index steps, const std::vector<Given<float>>& arrays) {
    unlocked(mutex_, [&] {
      if (steps > 0) adam().set_steps_taken(steps);
      const std::vector<Tensor*> tensors = training_tensors();
      if (tensors.size() != arrays.size()) throw Error("this is another layer's training state");
      for (std::size_t at = 0; at < tensors.size(); ++at) {
        tensors[at]->upload({arrays[at].data(), arrays[at].size()});
      }
    });
  }

  nb::list inspect(const Given<float>& x, const std::vector<std::string>& names,
                   const std::string& page) {
    Inspection found = unlocked(mutex_, [&] {
      load(x, std::array{static_cast<std::int64_t>(x.shape(0))});
      Inspection result = gatework::inspect(*network_, names);
      if (!page.empty()) report::inspection_page(result).write(page);
      return result;
    });
    return to_python(std::move(found.layers));
  }

 private:
  Adam& adam() { return adam_ ? *adam_ : adam_.emplace(network_->parameters(), AdamSettings{}); }

  Matrix take_state(const GivenState& state) {
    if (!state) return {};
    state_.resize(network_->batch().count(Rows::sequences), network_->state_width());
    state_.upload({state->data(), state->size()});
    return state_.view();
  }

  [[nodiscard]] nb::object state_array(std::vector<float> values) const {
    const Index rows = std::ssize(values) / network_->state_width();
    return to_array(std::move(values), {rows, network_->state_width()});
  }

  [[nodiscard]] Index count_trainable() const {
    return std::ranges::count_if(network_->parameters(),
                                 [](const Parameter& any) { return any.settings().trainable; });
  }

  // Adam's moments once it has taken a step, and the gradients that wait for the next.
  std::vector<Tensor*> training_tensors() {
    std::vector<Tensor*> tensors;
    if (adam_ && adam_->steps_taken() > 0) tensors = adam_->moments();
    for (Parameter& parameter : network_->parameters()) tensors.push_back(&parameter.gradient());
    return tensors;
  }

  void load(const Given<float>& x, std::span<const std::int64_t> lengths) {
    const Index features = network_->batch().input().features;
    std::vector<std::int64_t> offsets(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
    if (x.ndim() != 2 || x.shape_ptr()[1] != features || x.shape_ptr()[0] != offsets.back()) {
      throw Error(fmt::format("each step of the input must have {} features", features));
    }
    last_call_ = 0;
    network_->load_all(Examples{offsets, {}, {x.data(), x.size()}});
  }

  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Network> network_;
  Tensor d_output_;
  Tensor state_;  // or its gradient
  std::optional<Adam> adam_;
  StreamSource streams_;
  std::uint64_t last_call_ = 0;
  std::mutex mutex_;
};

}  // namespace

void bind_stack(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Stack>(module, "Stack")
      .def(nb::init<const std::string&, int, int, int, bool, std::uint32_t, const std::string&, int,
                    const std::string&>())
      .def_prop_ro("precision", &Stack::precision)
      .def("forward", &Stack::forward, "x"_a, "lengths"_a, "state"_a.none(), "training"_a, "call"_a)
      .def("backward", &Stack::backward, "dy"_a, "d_state"_a.none(), "call"_a)
      .def("stream", &Stack::stream)
      .def("step", &Stack::step)
      .def("clear_gradients", &Stack::clear_gradients)
      .def("state", &Stack::state)
      .def("set_state", &Stack::set_state)
      .def("training_state", &Stack::training_state)
      .def("set_training_state", &Stack::set_training_state)
      .def("inspect", &Stack::inspect);
  module.def("shape_of", [](const Arrays& arrays) {
    const StackShape shape = shape_of(from_python(arrays));
    return std::tuple(title_of(shape.cell), shape.inputs, shape.hidden, shape.layers,
                      shape.bidirectional);
  });
  module.def("read_state_dict", [](const std::string& path, const std::string& prefix) {
    return to_dict(read_state_dict(path, prefix));
  });
  module.def("write_state_dict", [](const Arrays& arrays, const std::string& path) {
    write_state_dict(from_python(arrays), path);
  });
}

}  // namespace gatework::python
