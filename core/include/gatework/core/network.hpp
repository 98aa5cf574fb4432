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

#include "gatework/core/layer_spec.hpp"
#include "gatework/core/votes.hpp"

namespace gatework {

struct LayerSummary {
  std::string name;
  std::string description;
  Shape output;
  const Layer* layer = nullptr;  // none for a join or a vote
  std::vector<Parameter*> parameters;
  Index input = 0;             // the first of the network's inputs that it depends on
  std::vector<Index> sources;  // the layers that feed it; none if that input does

  // Of single numbers.
  [[nodiscard]] Index parameter_count() const;
  // The layer, if it is of this kind.
  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return dynamic_cast<const Kind*>(layer);
  }
};

// Is shown a matrix of each layer in turn, by the layer's place in `summary`, and may change it.
using ForwardHook = std::function<void(Index layer, Matrix values)>;

class Network {
 public:
  enum class Merge : std::uint8_t { join, vote };
  // One of the calls that build a network.
  using Step = std::variant<Input, LayerSpec, Merge>;

  // The Backend must outlive the network.
  Network(Backend& backend, Input input);
  // As another's `steps()` list them. Its parameters have no values yet.
  Network(Backend& backend, const std::vector<Step>& steps) : Network(backend, steps, nullptr) {}
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  // Adds to the newest branch. Throws if the layer cannot follow the one before it.
  template <class NewLayer>
  const NewLayer& add(NewLayer::Settings settings = {}) {
    return static_cast<const NewLayer&>(add_layer(LayerSpec::of<NewLayer>(std::move(settings))));
  }
  void add(const LayerSpec& spec) { add_layer(spec); }
  // Starts a new branch.
  void add_input(Input input);
  // Sets the branches' outputs side by side, as one branch. Each must have a row for a sequence.
  void join() { merge(Merge::join); }
  // Ends the network by joining branches that each give logits of their own. Each such voter is
  // trained on its own loss, and a prediction is the weighted sum of their logits.
  void vote() { merge(Merge::vote); }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

  // One with the same weights and working memory of its own, as each thread needs. Its Backend must
  // be of the same kind, and this one's must outlive it. The weights are copied only if they
  // change.
  [[nodiscard]] std::unique_ptr<Network> replica(Backend& backend) const;
  // The weights and the calibration, under their own names.
  void write(SafetensorsWriter& writer) const;
  void read(const SafetensorsFile& file);

  // Makes the `chosen` examples the current batch, and sends it to the device.
  void load(Dataset examples, std::span<const std::int32_t> chosen);
  void load_all(Dataset examples) { load(examples, numbers_below(examples.size())); }
  // The positions of an example, over all inputs. Bags have none.
  [[nodiscard]] Index length_of(Dataset examples, Index example) const;
  // The most that its layers want in a batch, in prediction.
  [[nodiscard]] Index batch_positions() const;
  // The first of the `chosen` examples, and as many more as fit in `budget` positions.
  [[nodiscard]] std::span<const std::int32_t> first_that_fit(Dataset examples,
                                                             std::span<const std::int32_t> chosen,
                                                             Index budget) const;
  // Runs the current batch. The result is on the device, and lasts until the next call. A hook gets
  // each layer's output.
  ConstMatrix forward(Pass pass = {}, const ForwardHook& hook = {}) { return run(pass, {}, hook); }
  // The same, from a state other than zeros. That is [sequences x state_width()] on the device, and
  // becomes the state at the sequences' ends.
  ConstMatrix forward_from(Matrix state, Pass pass = {});
  // After a training pass, and given the loss's gradient at its output, adds to the gradients of
  // the parameters. If the first input is of features, it returns the gradient at those.
  // Any `d_state` comes in as the gradient at the final state, and goes out as that at the first.
  ConstMatrix backward(ConstMatrix d_output, Matrix d_state = {});

  [[nodiscard]] Backend& backend() const { return parameters_.backend(); }
  [[nodiscard]] Parameters& parameters() { return parameters_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  // The first input's has the labels.
  [[nodiscard]] const Batch& batch(Index input = 0) const { return batches_[input]; }
  // In the current batch, over all inputs. Bags have none.
  [[nodiscard]] Index positions() const;
  // Of the newest branch.
  [[nodiscard]] Shape output() const { return shape_of(branches_.back()); }
  // Whether it has one input, and that is no bag.
  [[nodiscard]] bool reads_one_sequence() const {
    return batches_.size() == 1 && !batch().input().bag;
  }
  // The recurrent layers' states, side by side in their order.
  [[nodiscard]] Index state_width() const { return stages_.empty() ? 0 : stages_.back().state.end; }
  // It has a weight for each voter.
  [[nodiscard]] const Calibration& calibration() const { return calibration_; }
  void set_calibration(Calibration calibration);
  // `fused` only if every recurrent layer runs that way.
  [[nodiscard]] Schedule schedule() const;
  // That of its predictions. Training runs `int8` as `mixed`, and a probing pass is in fp32.
  [[nodiscard]] Precision precision() const { return backend().precision_for(preferred_); }
  // It counts unless the Backend has a precision of its own.
  void prefer(Precision precision) { preferred_ = precision; }
  [[nodiscard]] Precision preferred_precision() const { return preferred_; }
  [[nodiscard]] std::vector<LayerSummary> summary() const;
  // By a layer's place in that.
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
    std::string_view kind;
    std::string name;
    std::unique_ptr<Layer> layer;  // none in a join
    std::vector<Parameter*> parameters;
    std::vector<Source> sources;
    Shape shape;
    Range state;          // its columns of the network's
    bool needs_gradient;  // at its output, for its own parameters or for something before it
    Tensor y;
    Tensor dy;  // written by the stage that reads y
  };

  Network(Backend& backend, const std::vector<Step>& steps, const Parameters* original);
  [[nodiscard]] Stage next_stage(std::string_view kind, const std::vector<Source>& sources) const;
  const Layer& add_layer(const LayerSpec& spec);
  void merge(Merge how);
  void check_inputs(Dataset examples) const;
  void check_state(ConstMatrix state) const;
  ConstMatrix run(Pass pass, Matrix state, const ForwardHook& hook);
  [[nodiscard]] Precision precision_of(Pass pass) const;
  [[nodiscard]] Shape shape_of(Source source) const;
  [[nodiscard]] ConstMatrix values_of(Source source) const;
  [[nodiscard]] bool needs_gradient(Source source) const;
  // Room for the gradient at a source, or none if nothing needs it.
  Matrix gradient_of(Source source, const Stage& reader, Pass pass);

  std::vector<Step> steps_;
  Parameters parameters_;
  Scratch scratch_;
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
