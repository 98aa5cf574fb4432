#include "gatework/core/initialisers.hpp"

#include <cmath>

#include <Eigen/Cholesky>

namespace gatework {

Initialiser zeros() {
  return [](Random& /*random*/, Matrix /*values*/) {};
}

Initialiser ones() {
  return [](Random& /*random*/, Matrix values) {
    std::fill_n(values.data, values.rows * values.columns, 1.0F);
  };
}

Initialiser uniform(float limit) {
  return [limit](Random& random, Matrix values) {
    for (Index row = 0; row < values.rows; ++row) {
      for (Index column = 0; column < values.columns; ++column) {
        values.row(row)[column] = random.uniform(-limit, limit);
      }
    }
  };
}

Initialiser glorot(Index inputs, Index outputs) {
  return uniform(std::sqrt(6.0F / static_cast<float>(inputs + outputs)));
}

// If A A^T = L L^T, the rows of L^-1 A are those of A after Gram-Schmidt. A wide Gaussian matrix
// is well conditioned, so this quick way is also accurate.
Initialiser orthogonal(Index block_rows) {
  return [block_rows](Random& random, Matrix values) {
    for (Index first = 0; first < values.rows; first += block_rows) {
      Eigen::MatrixXf block(block_rows, values.columns);
      for (float& value : block.reshaped()) value = random.normal();
      const Eigen::LLT<Eigen::MatrixXf> factors(block * block.transpose());
      factors.matrixL().solveInPlace(block);
      for (Index row = 0; row < block_rows; ++row) {
        Eigen::RowVectorXf::Map(values.row(first + row), values.columns) = block.row(row);
      }
    }
  };
}

}  // namespace gatework
