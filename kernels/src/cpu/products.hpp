// Matrix products, in two ways. Their meaning is in gatework/kernels/products.hpp.
#pragma once

#include "cpu/operands.hpp"
#include "cpu/team.hpp"
#include "gatework/kernels/products.hpp"

namespace gatework::GATEWORK_ISA {

// For `stepwise` in fp32: Eigen.
namespace eigen {
void project(Team team, ConstMatrix x, const Weights& weights, const float* bias, Matrix y);
void project_back(Team team, ConstMatrix dy, const Weights& weights, Matrix dx);
void add_gradients(Team team, ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* d_bias);
}  // namespace eigen

// For `fused`, and for integers on either schedule: register tiles over packed weights.
namespace tiled {
void project(Team team, Format format, ConstMatrix x, const Weights& weights, const float* bias,
             Matrix y);
void project_back(Team team, Format format, ConstMatrix dy, const Weights& weights, Matrix dx);
// Of floats; or in `mixed`, with no bias, of Bfloat16.
template <class T>
void add_gradients(Team all, Format format, MatrixView<const T> x, MatrixView<const T> dy,
                   Matrix d_weights, float* d_bias, Buffer& scratch);
}  // namespace tiled

}  // namespace gatework::GATEWORK_ISA
