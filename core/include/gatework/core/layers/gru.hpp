// A layer of gated recurrent units. Its equations are in kernels/maths/gru_cell.hpp.
#pragma once

#include "gatework/core/layers/recurrent.hpp"

namespace gatework {

class Gru final : public Recurrent {
 public:
  static constexpr std::string_view kind = "gru";

  Gru(const Site& site, Settings settings) : Recurrent(site, Cell::gru, settings) {}
};

inline const LayerRegistration gru_registration(LayerSpec::of<Gru>());

}  // namespace gatework
