// Matrix products, in two ways. Their meaning is in backend.hpp.
#pragma once

#include "cpu/team.hpp"
#include "gatework/kernels/operations.hpp"

namespace gatework::GATEWORK_ISA {

// For `stepwise`: Eigen.
namespace eigen {
void project(Team team, ConstMatrix x, const Weights& weights, const float* bias, Matrix y);
void project_back(Team team, ConstMatrix dy, const Weights& weights, Matrix dx);
void add_gradients(Team team, ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* d_bias);
}  // namespace eigen

// For `fused`: register tiles over packed weights.
namespace tiled {
void project(Team team, ConstMatrix x, const Weights& weights, const float* bias, Matrix y);
void project_back(Team team, ConstMatrix dy, const Weights& weights, Matrix dx);
void add_gradients(Team all, ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* d_bias,
                   Buffer& scratch);
}  // namespace tiled

}  // namespace gatework::GATEWORK_ISA
