// What a layer is. There is no autograd: each one spells out its forward and its backward pass.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gatework/core/batch.hpp"
#include "gatework/core/onnx_graph.hpp"
#include "gatework/core/parameters.hpp"
#include "gatework/core/stream_plan.hpp"
#include "gatework/kernels/error.hpp"

namespace gatework {

// Enough to keep the threads busy, in bounded memory.
constexpr Index default_batch_positions = 32'768;

struct Shape {
  Rows rows = Rows::positions;
  Index width = 0;  // 0 for bare tokens, before their embedding
};

// Room for values that a layer needs only during one call. All of a network's layers use the same,
// which therefore stays in the cache.
class Scratch {
 public:
  explicit Scratch(Backend& backend) : backend_(backend) {}

  // It lasts until that slot is asked for again.
  Matrix matrix(Index slot, Index rows, Index columns) {
    while (std::ssize(slots_) <= slot) slots_.emplace_back(backend_);
    return slots_[slot].resize(rows, columns);
  }

 private:
  Backend& backend_;
  std::vector<Tensor> slots_;
};

// Where in a network a layer is being made.
struct Site {
  std::string name;      // such as "lstm1"
  std::uint32_t number;  // counts all the layers
  Shape input;
  Index vocabulary;
  Parameters& parameters;
  Scratch& scratch;

  [[nodiscard]] Backend& backend() const { return parameters.backend(); }
  // The input of a layer that reads along sequences. Throws if they are already reduced.
  [[nodiscard]] Shape sequence_input() const {
    if (input.rows != Rows::sequences) return input;
    throw Error(name +
                " needs a sequence, but gets one vector for each; set all_steps on the recurrent "
                "layer before it");
  }
  // The parameter's full name is the layer's, a dot, and its own.
  [[nodiscard]] Parameter& add(Parameter::Settings settings) const {
    settings.name = name + "." + settings.name;
    return parameters.add(std::move(settings));
  }
};

// One run through the network.
struct Pass {
  bool training = false;   // dropout is on, and layers record what `backward` needs
  std::uint32_t seed = 0;  // these two choose the dropout masks
  std::uint32_t step = 0;
  // Layers record without dropout, and `backward` leaves the parameters' gradients alone.
  bool probing = false;
  // `backward` need not work out the gradient at the network's features.
  bool spares_features = false;

  [[nodiscard]] bool records() const { return training || probing; }
};

// A layer's input x and output y, and in the backward pass the loss's gradient at each.
struct Forward {
  const Batch& batch;
  Pass pass;
  ConstMatrix x;
  Matrix y;  // out
  // [sequences x state_width] in: where the sequences start. out: where they end. Or none.
  Matrix state;
};

struct Backward {
  const Batch& batch;
  Pass pass;
  ConstMatrix x;
  ConstMatrix y;
  ConstMatrix dy;
  Matrix dx;       // out; none if no earlier layer needs it
  Matrix d_state;  // in: at the state that came out. out: at the one that went in. Or none
};

// A layer's place in an ONNX graph, where a value for each position is [steps x texts x width].
struct Export {
  onnx::Graph& graph;
  onnx::Name x;
  onnx::Name lengths;  // of the texts
  // [texts x state_width] if the graph takes a state; a recurrent layer then names the next one.
  onnx::Name state;
  onnx::Name* next_state = nullptr;
  // For bare tokens:
  onnx::Name bag_weights;   // empty unless they are a bag
  bool has_pieces = false;  // as their last dimension
};

// A layer also has a `kind`, a `Settings` type, and a constructor from a Site and those. For
// recipes and network files, its Settings list their `keys()`, and it has a LayerRegistration.
class Layer {
 public:
  // A layer that can work on Rows::tokens says so; for others, the network spreads them first.
  static constexpr bool reads_token_rows = false;
  static constexpr bool suits_recipes = true;

  virtual ~Layer() = default;

  [[nodiscard]] virtual Shape output() const = 0;
  // For people: what its kind and its output do not already say.
  [[nodiscard]] virtual std::string describe() const { return {}; }
  // Whether it is a recurrent layer that is not on the `fused` schedule.
  [[nodiscard]] virtual bool runs_stepwise() const { return false; }
  // Whether its output at a step depends on later steps.
  [[nodiscard]] virtual bool reads_ahead() const { return false; }
  // The numbers that it takes from one step of a sequence to the next.
  [[nodiscard]] virtual Index state_width() const { return 0; }
  // The most that a batch should have in prediction.
  [[nodiscard]] virtual Index batch_positions() const { return default_batch_positions; }

  virtual void forward(const Forward& at) = 0;
  // Follows the `forward` of a pass that records, once. In training it also adds to the gradients
  // of the layer's parameters.
  virtual void backward(const Backward& at) = 0;
  // Adds the layer to a graph, and returns the name of its output; or none, if it has no such form.
  [[nodiscard]] virtual onnx::Name to_onnx(const Export& /*at*/) const { return {}; }
  // Likewise for one step of a stream, with places in its memory for names.
  [[nodiscard]] virtual std::optional<Range> to_stream(StreamPlan& /*plan*/, Range /*x*/) const {
    return std::nullopt;
  }
};

}  // namespace gatework
