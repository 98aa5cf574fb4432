// Looks up a vector for each distinct token of the batch: its row of the table, or with a Lexicon
// the sum of its pieces' rows. For a bag it gives each example the weighted sum of its tokens'
// rows.
#pragma once

#include "gatework/core/layer_spec.hpp"

namespace gatework {

class Embedding final : public Layer {
 public:
  static constexpr std::string_view kind = "embedding";
  static constexpr bool reads_token_rows = true;
  struct Settings {
    int width = 0;
    bool trainable = true;
    float range = 0.05F;  // the values start uniform within this distance of 0
    AdamOverrides adam;

    std::vector<Key> keys() {
      return {size_key("width", width),
              {"trainable", &trainable},
              {"range", &range, 0, 1000},
              {"rate_factor", &adam.rate_factor, 0, 1e6},
              {"epsilon", &adam.epsilon, 0, 1}};
    }
  };

  Embedding(const Site& site, Settings settings);

  [[nodiscard]] Shape output() const override { return {rows_, table_.values().columns()}; }
  [[nodiscard]] std::string describe() const override;
  void forward(const Forward& at) override;
  void backward(const Backward& at) override;
  [[nodiscard]] onnx::Name to_onnx(const Export& at) const override;
  [[nodiscard]] std::optional<Range> to_stream(StreamPlan& plan, Range /*x*/) const override {
    plan.table = plan.keep(table_);
    plan.input = plan.add_scratch(plan.table.columns);
    return plan.input;
  }

  [[nodiscard]] Parameter& table() const { return table_; }

 private:
  Backend& backend_;
  Rows rows_;
  Parameter& table_;  // [vocabulary x width]
};

inline const LayerRegistration embedding_registration(LayerSpec::of<Embedding>());

}  // namespace gatework
