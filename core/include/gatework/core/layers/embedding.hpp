// Looks up a vector for each distinct token of the batch.
#pragma once

#include "gatework/core/layer.hpp"

namespace gatework {

class Embedding final : public Layer {
 public:
  static constexpr std::string_view kind = "embedding";
  static constexpr bool reads_token_rows = true;
  struct Settings {
    int width = 0;
    bool trainable = true;
  };

  Embedding(const Site& site, Settings settings);

  [[nodiscard]] Shape output() const override { return {Rows::tokens, table_.values().columns()}; }
  [[nodiscard]] std::string describe() const override;
  void forward(const Forward& at) override;
  void backward(const Backward& at) override;

 private:
  Backend& backend_;
  Parameter& table_;  // [vocabulary x width]
};

}  // namespace gatework
