// Means and covariances, and the one place where Eigen solves for eigenvectors.
#pragma once

#include <span>

#include <Eigen/Core>

#include "gatework/kernels/view.hpp"

namespace gatework {

using Rectangle = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// Of rows that have no gaps between them.
inline Eigen::Map<const Rectangle> as_eigen(ConstMatrix rows) {
  return {rows.data, rows.rows, rows.columns};
}

struct Moments {
  Eigen::VectorXd mean;
  Eigen::MatrixXd scatter;  // the sum over the rows of (x - mean) (x - mean)^T
};

Moments moments_of(ConstMatrix x, std::span<const std::int32_t> rows);

struct Axes {
  Eigen::VectorXd variances;  // falling
  Eigen::MatrixXd rows;       // a unit vector for each, whose largest element is positive
};

Axes axes_of(const Eigen::MatrixXd& covariance);

// (x - origin) axes^T. Each row's result is the same whatever the other rows are.
void project_onto(const float* x, const float* origin, ConstMatrix axes, float* result);

}  // namespace gatework
