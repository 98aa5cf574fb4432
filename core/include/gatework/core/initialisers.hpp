// Starting values for parameters. The layers use Keras's defaults.
#pragma once

#include <functional>

#include "gatework/core/random.hpp"
#include "gatework/kernels/view.hpp"

namespace gatework {

// Fills a matrix in the host's memory, which starts as zeros.
using Initialiser = std::function<void(Random&, Matrix)>;

Initialiser zeros();
Initialiser ones();
// Between -limit and limit.
Initialiser uniform(float limit);
// Uniform, with the variance that keeps signals and gradients the same size through a layer.
Initialiser glorot(Index inputs, Index outputs);
// Each block of `block_rows` rows is orthonormal. There must be more columns than that.
Initialiser orthogonal(Index block_rows);

}  // namespace gatework
