// The kernels that have files of their own. Each does the Backend's operation of the same name.
#pragma once

#include "cpu/operands.hpp"
#include "cpu/thread_pool.hpp"
#include "gatework/kernels/recurrence.hpp"
#include "gatework/kernels/transformer_operations.hpp"

namespace gatework::GATEWORK_ISA {

void run_attention(ThreadPool all, const Attention& job, Buffer& scratch);
void run_dropout(ThreadPool pool, const DropoutMask& mask, ConstMatrix x, Matrix y);
void run_fused(ThreadPool pool, Format format, const ForwardRecurrence& job, Buffer& scratch);
void run_fused(ThreadPool pool, Format format, const BackwardRecurrence& job, Buffer& scratch);

// Products for `stepwise` in fp32: Eigen.
namespace eigen {
void project(ThreadPool pool, ConstMatrix x, const Weights& weights, const float* bias, Matrix y);
void project_back(ThreadPool pool, ConstMatrix dy, const Weights& weights, Matrix dx);
void add_gradients(ThreadPool pool, ConstMatrix x, ConstMatrix dy, Matrix d_weights, float* d_bias);
}  // namespace eigen

// Products for `fused`, and of integers on either schedule: register tiles over packed weights.
namespace tiled {
void project(ThreadPool pool, Format format, ConstMatrix x, const Weights& weights,
             const float* bias, Matrix y);
void project_back(ThreadPool pool, Format format, ConstMatrix dy, const Weights& weights,
                  Matrix dx);
// Of floats; or in `mixed`, with no bias, of Bfloat16.
template <class T>
void add_gradients(ThreadPool all, Format format, MatrixView<const T> x, MatrixView<const T> dy,
                   Matrix d_weights, float* d_bias, Buffer& scratch);
}  // namespace tiled

}  // namespace gatework::GATEWORK_ISA
