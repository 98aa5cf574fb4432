// What Lstm, Gru and Rnn have in common, which is all but their cells: a layer that reads sequences
// in one direction or both. Stack several for a deep one. The passes are in recurrent.cpp.
#pragma once

#include "gatework/core/layer_spec.hpp"
#include "gatework/core/layers/affine.hpp"
#include "gatework/core/layers/dropout.hpp"
#include "gatework/core/layers/projection_cache.hpp"

namespace gatework {

class Recurrent : public Layer {
 public:
  static constexpr bool reads_token_rows = true;
  struct Settings {
    int hidden = 0;
    bool bidirectional = false;  // the output is the forward h, then the backward h
    bool all_steps = false;      // h at every position, or else each direction's last
    // In training, the share of h that the next step does not see. A sequence keeps one mask.
    float recurrent_dropout = 0;

    std::vector<Key> keys() { return keys_of(*this); }
  };

  [[nodiscard]] Shape output() const override;
  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] bool runs_stepwise() const override;
  [[nodiscard]] bool reads_ahead() const override { return directions_ == 2; }
  // Each direction's h, and then an LSTM's c in the same way.
  [[nodiscard]] Index state_width() const override;
  void forward(const Forward& at) override;
  void backward(const Backward& at) override;
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override;
  [[nodiscard]] std::optional<Range> to_stream(StreamPlan& plan, Range x) const override;

  [[nodiscard]] Cell cell() const { return cell_; }
  [[nodiscard]] Settings settings() const;
  [[nodiscard]] const Affine& input() const { return input_; }
  [[nodiscard]] Parameter& recurrent_weights() const { return recurrent_; }
  // Null unless the cell has a reset gate.
  [[nodiscard]] Parameter* reset_bias() const { return reset_bias_; }
  // The tape, if the last pass was probing. `backward` puts their gradient in the gates' place.
  [[nodiscard]] const Tensor& gates() const { return gates_; }
  [[nodiscard]] const Tensor& previous_cells() const { return c_prev_; }

 protected:
  template <class AnySettings>
  static std::vector<Key> keys_of(AnySettings& settings) {
    return {size_key("hidden", settings.hidden),
            {"bidirectional", &settings.bidirectional},
            {"all_steps", &settings.all_steps},
            {"recurrent_dropout", &settings.recurrent_dropout, 0, 0.99}};
  }

  Recurrent(const Site& site, Cell cell, Settings settings, Initialiser bias = zeros());

 private:
  [[nodiscard]] Recurrence recurrence(const Batch& batch, Pass pass);
  // From a row of `state_width`. A GRU's c is its h.
  [[nodiscard]] RecurrentState parts_of(Matrix state) const;
  void make_tape(const Forward& at);
  void draw_mask(const Forward& at);
  [[nodiscard]] Projection project(const Forward& at);
  void go_back_through_time(Recurrence job, const Backward& at);
  void add_recurrent_gradients(const Tape& tape, Index direction);

  Backend& backend_;
  Cell cell_;
  int hidden_;
  int directions_;
  bool all_steps_;
  float dropout_rate_;
  bool by_token_;  // the input has a row for each distinct token
  // For D directions of H units with G gates:
  Affine input_;           // W [inputs x D*G*H] and b [1 x D*G*H]
  Parameter& recurrent_;   // U [D*H x G*H]
  Parameter* reset_bias_;  // [1 x D*H]

  Tensor gates_, h_prev_, c_prev_, reset_input_;  // the tape
  bool is_narrow_ = false;                        // as in Tape
  Tensor token_gates_;  // x W + b for each distinct token, and later its gradient
  Tensor d_kept_;       // the gradient at a GRU's state by the way that passes U by
  Dropout dropout_;
  Tensor ones_, mask_;  // m is the dropout of ones; it is empty if there is none
  ProjectionCache cache_;
  Buffer scratch_;
};

// The layer of that cell, for code that chooses one at run time.
LayerSpec recurrent_layer(Cell cell, Recurrent::Settings settings);

}  // namespace gatework
