// A plain recurrent layer with tanh. Its equations are in kernels/maths/rnn_cell.hpp.
#pragma once

#include "gatework/core/layers/recurrent.hpp"

namespace gatework {

class Rnn final : public Recurrent {
 public:
  static constexpr std::string_view kind = "rnn";

  Rnn(const Site& site, Settings settings) : Recurrent(site, Cell::rnn, settings) {}
};

inline const LayerRegistration rnn_registration(LayerSpec::of<Rnn>());

}  // namespace gatework
