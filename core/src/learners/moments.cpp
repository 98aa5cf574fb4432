#include "learners/moments.hpp"

#include <Eigen/Eigenvalues>

namespace gatework {

Moments moments_of(ConstMatrix x, std::span<const std::int32_t> rows) {
  Moments moments = {Eigen::VectorXd::Zero(x.columns), Eigen::MatrixXd::Zero(x.columns, x.columns)};
  const auto vector = [&](Index row) { return as_eigen(x).row(row).transpose().cast<double>(); };
  for (const std::int32_t row : rows) moments.mean += vector(row) / rows.size();
  constexpr std::size_t block_size = 256;
  for (; !rows.empty(); rows = rows.subspan(std::min(block_size, rows.size()))) {
    Eigen::MatrixXd block(x.columns, std::min(block_size, rows.size()));
    for (Index at = 0; at < block.cols(); ++at) block.col(at) = vector(rows[at]) - moments.mean;
    moments.scatter.selfadjointView<Eigen::Lower>().rankUpdate(block);
  }
  moments.scatter = moments.scatter.selfadjointView<Eigen::Lower>();
  return moments;
}

Axes axes_of(const Eigen::MatrixXd& covariance) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(covariance);
  Axes axes = {solver.eigenvalues().reverse().cwiseMax(0),
               solver.eigenvectors().transpose().colwise().reverse()};
  for (auto axis : axes.rows.rowwise()) {
    if (axis.maxCoeff() < -axis.minCoeff()) axis *= -1;
  }
  return axes;
}

void project_onto(const float* x, const float* origin, ConstMatrix axes, float* result) {
  thread_local Eigen::VectorXf centred;
  centred = Eigen::VectorXf::Map(x, axes.columns) - Eigen::VectorXf::Map(origin, axes.columns);
  for (Index axis = 0; axis < axes.rows; ++axis) {
    result[axis] = centred.dot(Eigen::VectorXf::Map(axes.row(axis), axes.columns));
  }
}

}  // namespace gatework
