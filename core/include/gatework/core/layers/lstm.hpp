// A long short-term memory layer. Its equations are in kernels/maths/lstm_cell.hpp.
#pragma once

#include "gatework/core/layers/recurrent.hpp"

namespace gatework {

class Lstm final : public Recurrent {
 public:
  static constexpr std::string_view kind = "lstm";
  // The first four are as in Recurrent::Settings.
  struct Settings {
    int hidden = 0;
    bool bidirectional = false;
    bool all_steps = false;
    float recurrent_dropout = 0;
    // What the forget gates' bias starts as. At 1 the cell keeps its memory from the start.
    float forget_bias = 1;

    std::vector<Key> keys() {
      std::vector<Key> all = keys_of(*this);
      all.push_back({"forget_bias", &forget_bias, -100, 100});
      return all;
    }
  };

  Lstm(const Site& site, Settings settings)
      : Recurrent(site, Cell::lstm,
                  {settings.hidden, settings.bidirectional, settings.all_steps,
                   settings.recurrent_dropout},
                  forget_gates_at(settings.forget_bias, settings.hidden)) {}

 private:
  static Initialiser forget_gates_at(float value, Index hidden) {
    return [=](Random& /*random*/, Matrix bias) {
      for (Index gate = hidden; gate < bias.columns; gate += 4 * hidden) {
        std::fill_n(bias.data + gate, hidden, value);
      }
    };
  }
};

inline const LayerRegistration lstm_registration(LayerSpec::of<Lstm>());

}  // namespace gatework
