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

namespace {

// If A A^T = L L^T, the rows of L^-1 A are those of A after Gram-Schmidt.
template <class Number>
void draw_orthogonal(Random& random, Matrix values) {
  using Block = Eigen::MatrixX<Number>;
  Block block(values.rows, values.columns);
  for (Number& value : block.reshaped()) value = random.normal();
  const Eigen::LLT<Block> factors(block * block.transpose());
  factors.matrixL().solveInPlace(block);
  for (Index row = 0; row < values.rows; ++row) {
    Eigen::RowVectorXf::Map(values.row(row), values.columns) =
        block.row(row).template cast<float>();
  }
}

}  // namespace

// A wide Gaussian matrix is well conditioned, so floats are enough for it. A square one is not.
Initialiser orthogonal(Index block_rows) {
  return [block_rows](Random& random, Matrix values) {
    const bool is_wide = values.columns >= 2 * block_rows;
    for (Index first = 0; first < values.rows; first += block_rows) {
      const Matrix block = values.row_range(first, block_rows);
      is_wide ? draw_orthogonal<float>(random, block) : draw_orthogonal<double>(random, block);
    }
  };
}

}  // namespace gatework
