// Layers in a row, with their parameters and the values that pass between them.
//
//   Network network(*backend, {.vocabulary = 20'000});
//   network.add<Embedding>({.width = 64});
//   network.add<Lstm>({.hidden = 64, .bidirectional = true});
//   network.add<Dense>({.units = 1});
//   network.parameters().initialise(seed);
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gatework/core/layer.hpp"
#include "gatework/core/layers/spread.hpp"

namespace gatework {

struct LayerSummary {
  std::string name;
  std::string description;
  Shape output;
  Index parameters = 0;
};

class Network {
 public:
  // The Backend must outlive the network.
  Network(Backend& backend, Input input);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  // Throws if the layer cannot follow the one before it.
  template <class NewLayer>
  void add(typename NewLayer::Settings settings = {}) {
    if constexpr (!NewLayer::reads_token_rows) {
      if (!stages_.empty() && output().rows == Rows::tokens) add<Spread>();
    }
    const Site site = next_site(NewLayer::kind);
    append(site, std::make_unique<NewLayer>(site, settings));
  }

  // Makes the `chosen` examples the current batch, and sends it to the device.
  void load(const Examples& examples, std::span<const std::int32_t> chosen);
  // Runs the current batch. The result is on the device, and lasts until the next call.
  ConstMatrix forward(Pass pass = {});
  // After a training pass, and given the loss's gradient at its output, adds to the gradients of
  // the parameters. A network that reads features returns the gradient at those.
  ConstMatrix backward(ConstMatrix d_output);

  [[nodiscard]] Backend& backend() const { return parameters_.backend(); }
  [[nodiscard]] Parameters& parameters() { return parameters_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] Shape output() const;
  // `fused` only if every recurrent layer runs that way.
  [[nodiscard]] Schedule schedule() const;
  [[nodiscard]] std::vector<LayerSummary> summary() const;

 private:
  struct Stage {
    std::string name;
    std::unique_ptr<Layer> layer;
    bool needs_gradient;  // at its output, for its own parameters or for something before it
    Tensor y;
    Tensor dx;
  };

  Site next_site(std::string_view kind);
  void append(const Site& site, std::unique_ptr<Layer> layer);

  Input input_;
  Parameters parameters_;
  Batch batch_;
  Pass pass_;
  std::vector<Stage> stages_;
};

}  // namespace gatework
