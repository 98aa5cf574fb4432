// Eigen's own threading would divide sums by the thread count, so it is off, and threads take
// blocks of a fixed size. The blocks are small enough for Eigen to pack them on the stack.
#include <algorithm>

#include <Eigen/Core>

#include "cpu/kernels.hpp"

namespace gatework::GATEWORK_ISA::eigen {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
auto map(MatrixView<T> view) {
  using Mapped = std::conditional_t<std::is_const_v<T>, const RowMajor, RowMajor>;
  return Eigen::Map<Mapped, Eigen::Unaligned, Eigen::OuterStride<>>(
      view.data, view.rows, view.columns, Eigen::OuterStride<>(view.stride));
}

// result = left * right + whatever start(block, its first column) leaves in each block.
template <class Left, class Right, class Start>
void multiply(ThreadPool pool, const Left& left, const Right& right, Matrix result, Start start) {
  constexpr Index height = 128;
  constexpr Index width = 96;
  constexpr Index depth = 256;
  const Index across = divide_up(result.columns, width);
  const auto multiply_block = [&](Index task) {
    const Index row = task / across * height;
    const Index column = task % across * width;
    auto block = map(result.row_range(row, std::min(height, result.rows - row))
                         .column_range(column, std::min(width, result.columns - column)));
    start(block, column);
    for (Index k = 0; k < left.cols(); k += depth) {
      const Index terms = std::min(depth, left.cols() - k);
      block.noalias() +=
          left.block(row, k, block.rows(), terms) * right.block(k, column, terms, block.cols());
    }
  };
  pool.sized_for(result.rows * result.columns * left.cols())
      .parallel_for(divide_up(result.rows, height) * across, multiply_block);
}

}  // namespace

void project(ThreadPool pool, ConstMatrix x, const Weights& weights, const float* bias, Matrix y) {
  multiply(pool, map(x), map(weights.values), y, [bias](auto& block, Index column) {
    if (bias == nullptr) {
      block.setZero();
    } else {
      block.rowwise() = Eigen::RowVectorXf::Map(bias + column, block.cols());
    }
  });
}

void project_back(ThreadPool pool, ConstMatrix dy, const Weights& weights, Matrix dx) {
  multiply(pool, map(dy), map(weights.values).transpose(), dx,
           [](auto& block, Index /*column*/) { block.setZero(); });
}

void add_gradients(ThreadPool pool, ConstMatrix x, ConstMatrix dy, Matrix d_weights,
                   float* d_bias) {
  const auto keep = [](auto& /*block*/, Index /*column*/) {};
  multiply(pool, map(x).transpose(), map(dy), d_weights, keep);
  for (Index row = 0; d_bias != nullptr && row < dy.rows; ++row) {
    Eigen::RowVectorXf::Map(d_bias, dy.columns) += map(dy).row(row);
  }
}

}  // namespace gatework::GATEWORK_ISA::eigen
