// Layers in a row, with their parameters and the values that pass between them.
//
//   Network network(*backend, {.vocabulary = 20'000});
//   network.add<Embedding>({.width = 64});
//   network.add<Lstm>({.hidden = 64, .bidirectional = true});
//   network.add<Dense>({.units = 1});
//   network.parameters().initialise(seed);
//
// A network may have several inputs, each with a branch of layers, which `join` or `vote` unites.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gatework/core/layer.hpp"
#include "gatework/core/layers/spread.hpp"
#include "gatework/core/votes.hpp"

namespace gatework {

struct LayerSummary {
  std::string name;
  std::string description;
  Shape output;
  Index parameters = 0;
  Index input = 0;             // the first of the network's inputs that it depends on
  std::vector<Index> sources;  // the layers that feed it; none if that input does
};

// Is shown a matrix of each layer in turn, by the layer's place in `summary`, and may change it.
using ForwardHook = std::function<void(Index layer, Matrix values)>;

class Network {
 public:
  // The Backend must outlive the network.
  Network(Backend& backend, Input input);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  // Adds to the newest branch. Throws if the layer cannot follow the one before it.
  template <class NewLayer>
  void add(NewLayer::Settings settings = {}) {
    if constexpr (!NewLayer::reads_token_rows) {
      if (output().width > 0 && output().rows == Rows::tokens) add<Spread>();
    }
    const Site site = next_site(NewLayer::kind);
    append(site.name, std::make_unique<NewLayer>(site, settings));
  }
  // Starts a new branch.
  void add_input(Input input);
  // Sets the branches' outputs side by side, as one branch. Each must have a row for a sequence.
  void join();
  // Ends the network by joining branches that each give logits of their own. Each such voter is
  // trained on its own loss, and a prediction is the weighted sum of their logits.
  void vote();

  // Makes the `chosen` examples the current batch, and sends it to the device.
  void load(Dataset examples, std::span<const std::int32_t> chosen);
  void load_all(Dataset examples);
  // The positions of an example, over all inputs. Bags have none.
  [[nodiscard]] Index length_of(Dataset examples, Index example) const;
  // The first of the `chosen` examples, and as many more as fit in `budget` positions.
  [[nodiscard]] std::span<const std::int32_t> first_that_fit(Dataset examples,
                                                             std::span<const std::int32_t> chosen,
                                                             Index budget) const;
  // Runs the current batch. The result is on the device, and lasts until the next call. A hook gets
  // each layer's output.
  ConstMatrix forward(Pass pass = {}, const ForwardHook& hook = {});
  // After a training pass, and given the loss's gradient at its output, adds to the gradients of
  // the parameters. If the first input is of features, it returns the gradient at those.
  ConstMatrix backward(ConstMatrix d_output);

  [[nodiscard]] Backend& backend() const { return parameters_.backend(); }
  [[nodiscard]] Parameters& parameters() { return parameters_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  // The first input's has the labels.
  [[nodiscard]] const Batch& batch(Index input = 0) const { return batches_[input]; }
  // In the current batch, over all inputs. Bags have none.
  [[nodiscard]] Index positions() const;
  // Of the newest branch.
  [[nodiscard]] Shape output() const { return shape_of(branches_.back()); }
  // It has a weight for each voter.
  [[nodiscard]] const Calibration& calibration() const { return calibration_; }
  void set_calibration(Calibration calibration);
  // `fused` only if every recurrent layer runs that way.
  [[nodiscard]] Schedule schedule() const;
  // That of its predictions. Training runs `int8` as `mixed`, and a probing pass is in fp32.
  [[nodiscard]] Precision precision() const { return backend().precision_for(preferred_); }
  // It counts unless the Backend has a precision of its own.
  void prefer(Precision precision) { preferred_ = precision; }
  [[nodiscard]] std::vector<LayerSummary> summary() const;
  // By a layer's place in that. A join is no Layer.
  [[nodiscard]] const Layer* layer(Index at) const { return stages_[at].layer.get(); }
  [[nodiscard]] ConstMatrix output_of(Index at) const { return stages_[at].y.view(); }
  // After a probing pass's `backward`, for any layer but the last.
  [[nodiscard]] ConstMatrix gradient_at(Index at) const { return stages_[at].dy.view(); }

 private:
  // The output of a stage, or else an input as it is.
  struct Source {
    Index input = 0;
    Index stage = -1;
  };

  struct Stage {
    std::string name;
    std::unique_ptr<Layer> layer;  // none in a join
    std::vector<Source> sources;
    Shape shape;
    bool needs_gradient;  // at its output, for its own parameters or for something before it
    Tensor y;
    Tensor dy;  // written by the stage that reads y
  };

  [[nodiscard]] std::string next_name(std::string_view kind) const;
  Site next_site(std::string_view kind);
  void append(const std::string& name, std::unique_ptr<Layer> layer);
  void append_join(std::string_view kind);
  void check_inputs(Dataset examples) const;
  [[nodiscard]] Precision precision_of(Pass pass) const;
  [[nodiscard]] Shape shape_of(Source source) const;
  [[nodiscard]] ConstMatrix values_of(Source source) const;
  [[nodiscard]] bool needs_gradient(Source source) const;
  // Room for the gradient at a source, or none if nothing needs it.
  Matrix gradient_of(Source source, Pass pass);

  Parameters parameters_;
  std::deque<Batch> batches_;  // one for each input
  std::vector<Stage> stages_;
  std::vector<Source> branches_;  // where each has got to
  Calibration calibration_;
  std::vector<Copy> copies_;  // that a join makes, kept so that a step allocates nothing
  Tensor d_features_;
  Pass pass_;
  std::uint64_t version_at_pass_ = 0;  // of the parameters
  Precision preferred_ = Precision::fp32;
};

}  // namespace gatework
