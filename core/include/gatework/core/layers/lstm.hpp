// A long short-term memory layer, in one direction or both. Stack several for a deep one.
// The passes are in lstm.cpp, and the cell's equations in kernels/maths/lstm_cell.hpp.
#pragma once

#include "gatework/core/layer_spec.hpp"
#include "gatework/core/layers/affine.hpp"
#include "gatework/core/layers/dropout.hpp"
#include "gatework/core/layers/projection_cache.hpp"

namespace gatework {

class Lstm final : public Layer {
 public:
  static constexpr std::string_view kind = "lstm";
  static constexpr bool reads_token_rows = true;
  struct Settings {
    int hidden = 0;
    bool bidirectional = false;  // the output is the forward h, then the backward h
    bool all_steps = false;      // h at every position, or else each direction's last
    // In training, the share of h that the next step does not see. A sequence keeps one mask.
    float recurrent_dropout = 0;

    std::vector<Key> keys() {
      return {size_key("hidden", hidden),
              {"bidirectional", &bidirectional},
              {"all_steps", &all_steps},
              {"recurrent_dropout", &recurrent_dropout, 0, 0.99}};
    }
  };

  Lstm(const Site& site, Settings settings);

  [[nodiscard]] Shape output() const override;
  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] bool runs_stepwise() const override;
  void forward(const Forward& at) override;
  void backward(const Backward& at) override;
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override;

  [[nodiscard]] Settings settings() const;
  [[nodiscard]] const Affine& input() const { return input_; }
  [[nodiscard]] Parameter& recurrent_weights() const { return recurrent_; }
  // The tape, if the last pass was probing. `backward` puts their gradient in the gates' place.
  [[nodiscard]] const Tensor& gates() const { return gates_; }
  [[nodiscard]] const Tensor& previous_cells() const { return c_prev_; }

 private:
  [[nodiscard]] Recurrence recurrence(const Batch& batch, Pass pass);
  void draw_mask(const Forward& at);
  [[nodiscard]] Projection project(const Forward& at);

  Backend& backend_;
  int hidden_;
  int directions_;
  bool all_steps_;
  float dropout_rate_;
  bool by_token_;         // the input has a row for each distinct token
  Affine input_;          // W [inputs x D*4H] and b [1 x D*4H], for D directions of H units
  Parameter& recurrent_;  // U [D*H x 4H]

  Tensor gates_, h_prev_, c_prev_;  // the tape
  bool is_narrow_ = false;          // as in Tape
  Tensor token_gates_;              // x W + b for each distinct token, and later its gradient
  Dropout dropout_;
  Tensor ones_, mask_;  // m is the dropout of ones; it is empty if there is none
  ProjectionCache cache_;
  Buffer scratch_;
};

inline const LayerRegistration lstm_registration(LayerSpec::of<Lstm>());

}  // namespace gatework
